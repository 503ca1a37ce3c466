"""The emergency stop on ROS: its topic, and the services that press it and undo it."""

import time
from collections.abc import Callable
from typing import Any

from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from clrl_ros.nodes.bridge.topics import node_of, subscribe_to_all
from clrl_ros.nodes.startup.process import NodeWithCleanup, steady_timer
from clrl_ros.nodes.topics.messages import BEST_EFFORT, EVERY_LATCHED, RELIABLE
from clrl_ros.nodes.topics.senders import SignedInbox
from clrl_ros.robot.control.buttons import EmergencyStop
from clrl_ros.robot.control.supervisor import Supervisor
from clrl_ros.robot.file.robot_file import Robot
from clrl_ros.robot.file.source import wrong_type

_CHECK_PERIOD = 0.05


class EmergencyLink:
    """Holds the supervisor for as long as an `EmergencyStop` says. `unheard` checks the base."""

    def __init__(
        self,
        node: NodeWithCleanup,
        robot: Robot,
        supervisor: Supervisor,
        unheard: Callable[[], str | None],
    ) -> None:
        self._node, self._supervisor, self._unheard = node, supervisor, unheard
        topic = self._topic = robot.emergency_stop
        self._type = robot.topics[topic]
        self._stop = EmergencyStop(topic, robot.needs_button, robot.timeout)
        self._wrong_type: str | None = None
        # A subscription reacts at once to a press; the inboxes then tell whose it was.
        subscribe_to_all(node, Bool, topic, self._react, latched=True)
        self._inboxes = [
            SignedInbox(node, Bool, topic, qos) for qos in (EVERY_LATCHED, RELIABLE, BEST_EFFORT)
        ]
        for inbox in self._inboxes:
            node.cleanup.callback(inbox.close)
        node.create_service(Trigger, '~/emergency_stop', self._press)
        node.create_service(Trigger, '~/resume', self._resume)
        steady_timer(node, _CHECK_PERIOD, self._check)
        self._check()

    @property
    def reason(self) -> str | None:
        """Why the robot may not move, as far as buttons go."""
        return self._wrong_type or self._stop.reason(time.monotonic())

    def _react(self, message: Bool, sent: int) -> None:
        if message.data:
            self._stop.press()
            self._hold()
        self._check()

    def _check(self) -> None:
        # Taken before the graph is read, so that every sender is in the graph or has left it.
        arrivals = [signed for inbox in self._inboxes for signed in inbox.take()]
        endpoints = self._node.get_publishers_info_by_topic(self._topic)
        buttons = [e for e in endpoints if e.topic_type == self._type.name]
        self._stop.see({bytes(e.endpoint_gid): node_of(e) for e in buttons})
        for signed in arrivals:
            is_down = signed.message(Bool).data
            self._stop.hear(signed.sender, is_down, signed.sent, time.monotonic())
        faults = (
            wrong_type(self._topic, self._type, e.topic_type, f'the node {node_of(e)}')
            for e in endpoints
            if e.topic_type != self._type.name
        )
        self._wrong_type = next(faults, None)
        self._hold()

    def _hold(self) -> None:
        self._supervisor.hold('emergency', self.reason, overrides=bool(self._stop.cause))

    def _press(self, request: Any, response: Any) -> Any:
        self._stop.latch('the service was called')
        self._hold()
        self._supervisor.stop_now()
        unheard = self._unheard()
        response.success = True
        response.message = 'the stop is sent' + (f', but {unheard}' if unheard else '')
        return response

    def _resume(self, request: Any, response: Any) -> Any:
        self._check()
        obstacle = self._wrong_type or self._stop.resume(time.monotonic())
        self._hold()
        response.success, response.message = obstacle is None, obstacle or 'the robot may go on'
        return response
