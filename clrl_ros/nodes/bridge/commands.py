"""Publishing a robot file's commands, for the bridge and for its watchdog."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node

from clrl_ros.errors import listed
from clrl_ros.nodes.bridge.topics import SENSOR
from clrl_ros.robot.control.echoes import Echoes
from clrl_ros.robot.file.commands import Command, Commands
from clrl_ros.robot.message_types import build_message, installed_class
from clrl_ros.robot.trajectory import JOINT_STATE, JointPositions

_LAST_STOPS, _LAST_STOP_GAP = 3, 0.02  # for subscribers that acknowledge nothing
_WAITS, _WAIT = 5, Duration(seconds=0.1)  # for an acknowledgement


class CommandPublishers:
    """A command with a header carries the present time, but for a trajectory.

    A trajectory's stamp is when it starts, by the controller's clock, and zero means at once.
    `timer` is the clock by which the positions of joints age.
    """

    def __init__(
        self,
        node: Node,
        stop: Commands,
        others: Iterable[Command] = (),
        timer: Callable[[], float] = time.monotonic,
    ) -> None:
        self._clock, self._timer, self.stop = node.get_clock(), timer, stop
        types = {command.topic: command.type for command in (*others, *stop)}
        self.publishers = {
            topic: node.create_publisher(installed_class(name), topic, 10)
            for topic, name in types.items()
        }
        self.echoes = {topic: Echoes() for topic in types}
        self._built: dict[int, Any] = {}
        self._joints = {command.hold: JointPositions() for command in stop if command.hold}
        for topic in self._joints:
            kind = installed_class(JOINT_STATE)
            node.create_subscription(kind, topic, partial(self._see_joints, topic), SENSOR)

    def send(self, commands: Commands) -> None:
        """Publish these commands now."""
        for command in commands:
            message = self._hold(command) if command.hold else self._message(command)
            if message is not None:
                began = time.time_ns()
                self.publishers[command.topic].publish(message)
                self.echoes[command.topic].expect(began, time.time_ns())

    def repeat_stop(self) -> None:
        """Publish the commands of the stop that may be repeated."""
        self.send(tuple(command for command in self.stop if command.repeat))

    def stop_for_good(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        """Publish the stop, and see that it arrives before the process ends."""
        self.send(self.stop)
        for _ in range(_LAST_STOPS - 1):
            time.sleep(_LAST_STOP_GAP)
            self.repeat_stop()
        for publisher in self.publishers.values():
            for _ in range(_WAITS):
                meanwhile()
                if publisher.wait_for_all_acked(_WAIT):
                    break

    def cannot_hold(self, timeouts: dict[str, float]) -> str | None:
        """Name the joints whose positions the stop needs and lacks, given each topic's time-out."""
        for command in self.stop:
            if command.hold:
                since = self._timer() - timeouts.get(command.hold, float('inf'))
                joints = self._joints[command.hold].missing(command.message['joint_names'], since)
                if joints:
                    return f'the stop needs the positions of {listed(joints)} on {command.hold}'
        return None

    def _see_joints(self, topic: str, state: Any) -> None:
        self._joints[topic].add(state, self._timer())

    def _hold(self, command: Command) -> Any:
        assert command.hold
        data = self._joints[command.hold].hold(command.message['joint_names'], self._timer())
        return data and build_message(command.type, data)

    def _message(self, command: Command) -> Any:
        if id(command) not in self._built:
            self._built[id(command)] = build_message(command.type, command.message)
        message = self._built[id(command)]
        header = getattr(message, 'header', None)
        is_given = 'stamp' in command.message.get('header', {})
        if hasattr(header, 'stamp') and not (is_given or command.type.endswith('JointTrajectory')):
            message.header.stamp = self._clock.now().to_msg()
        return message
