"""The `robot_bridge` node: between a robot's own topics and the learner's protocol."""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.clock import JumpThreshold
from rclpy.duration import Duration
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from clrl_ros.errors import InputError, listed, without_figures
from clrl_ros.nodes.bridge.authority import Authority
from clrl_ros.nodes.bridge.commands import CommandPublishers
from clrl_ros.nodes.bridge.emergency import EmergencyLink
from clrl_ros.nodes.bridge.services import RobotServices
from clrl_ros.nodes.bridge.topics import (
    subscribe_to_all,
    subscribe_to_sensor,
    subscribe_to_transforms,
    type_faults,
)
from clrl_ros.nodes.learner_link import LearnerLink
from clrl_ros.nodes.startup.parameters import declare_settings, refuse_unknown_parameters
from clrl_ros.nodes.startup.process import NodeWithCleanup, run_node, steady_timer
from clrl_ros.nodes.startup.settings import BridgeSettings
from clrl_ros.nodes.topics.diagnostics import OK, WARN, Diagnostics, State
from clrl_ros.robot.control.supervisor import Port, Supervisor
from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.robot.message_types import installed_class, installed_fields

_LONGEST_TICK = 0.01
_REPORT_PERIOD = 0.1
_GRAPH_PERIOD = 0.25
_TAKEN_OVER = 'a person drives'
_PATIENCE = 10.0  # s for which a simulator in lock-step may wait for a refit


class RobotBridge(NodeWithCleanup, LifecycleNode):
    """Wires a `Supervisor` to ROS. It publishes no command until it is activated."""

    def __init__(self, **options: Any) -> None:
        super().__init__('robot_bridge', **options)
        settings = declare_settings(self, BridgeSettings)
        refuse_unknown_parameters(self)
        if not settings.robot:
            raise InputError('give the robot file, as in --ros-args -p robot:=my_robot.yaml')
        robot = load_robot(settings.robot, installed_fields)
        robot = robot if settings.use_baseline else replace(robot, baseline=None)
        robot = self.robot = robot if settings.lock_step else replace(robot, step=None)
        if robot.step:
            self.set_parameters([Parameter('use_sim_time', value=True)])
        self._diagnostics = Diagnostics(self, self.state)
        complain, clock = self._diagnostics.complain, self.get_clock()

        def now() -> float:
            return float(clock.now().nanoseconds * 1e-9)

        actions, timer = robot.actions, now if robot.step else time.monotonic
        self._commands = CommandPublishers(self, actions.stop, chain(*actions.commands), timer)
        period = None if robot.step else robot.period
        link = self._link = LearnerLink(self, robot.schema, period, self._answer, complain)
        self._supervisor: Supervisor = Supervisor(
            robot,
            Port(
                now=now,
                steady=time.monotonic,
                send=self._commands.send,
                ask=link.publish,
                withdraw=link.withdraw,
            ),
        )
        self._authority = Authority(self, robot, self._supervisor, self._commands, link)
        self._emergency = EmergencyLink(self, robot, self._supervisor, self._authority.unheard)
        self.cleanup.callback(self._stop_for_good)
        self._calls = RobotServices(self, robot, self._supervisor, complain)
        self._heard: set[str] = set()
        self._reported = ''
        self._checks_until_start = 2
        self._supervisor.hold('start', 'starting')
        self._listen()
        steady_timer(
            self, min(robot.period / 8, 0.5 / robot.command_rate, _LONGEST_TICK), self._tick
        )
        # On a fast /clock, a step must end when that clock says so, not at the next timer.
        any_change = JumpThreshold(min_forward=Duration(nanoseconds=1), min_backward=None)
        on_clock = clock.create_jump_callback(any_change, post_callback=lambda _: self._tick())
        self.cleanup.callback(on_clock.unregister)
        steady_timer(self, _REPORT_PERIOD, self._report_change)
        steady_timer(self, _GRAPH_PERIOD, self._check_graph)
        self.get_logger().info(
            f'{settings.robot}: {len(robot.schema.features)} features, '
            f'{len(robot.schema.readings)} readings, {len(robot.schema.actions)} actions, '
            f'a step every {robot.period:g} s'
        )
        if settings.autostart:
            self.trigger_configure()
            self.trigger_activate()

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        """Let the robot move."""
        self._calls.cancel_reset()
        self._supervisor.activate()
        self._authority.check()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        """Stop the robot."""
        self._supervisor.deactivate()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_deactivate

    def _stop_for_good(self) -> None:
        """Leave the stop as the last command, whatever ends the process."""
        if self._supervisor.is_sending:
            self._commands.stop_for_good(self._authority.beat)

    def _listen(self) -> None:
        robot = self.robot
        if robot.needs_tf:
            subscribe_to_transforms(self, self._supervisor.frames)
        for topic in robot.rewards.summed_topics:
            kind = installed_class(robot.topics[topic].name)
            subscribe_to_all(
                self, kind, topic, partial(_without_time, partial(self._receive, topic))
            )
        for topic in robot.sensors.keys() - robot.rewards.summed_topics:
            subscribe_to_sensor(self, robot, topic, self._receive)
        for teacher, receive in (
            (robot.teleop, self._supervisor.receive_teleop),
            (robot.baseline, self._supervisor.receive_baseline),
        ):
            if teacher:
                kind = installed_class(robot.topics[teacher.topic].name)
                subscribe_to_all(self, kind, teacher.topic, partial(_without_time, receive))
        self.create_service(Trigger, '~/next_episode', self._next_episode)
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = partial(_refusing_bad_transitions, service.callback)

    def _receive(self, topic: str, message: Any) -> None:
        self._heard.add(topic)
        self._supervisor.receive(topic, message)

    def _answer(self, action: int) -> None:
        self._supervisor.answer(action)
        self._calls.poll()

    def _next_episode(self, request: Any, response: Any) -> Any:
        response.success = self._supervisor.awaits_reset
        if response.success:
            self._calls.cancel_reset()
            self._supervisor.next_episode()
        else:
            response.message = 'no episode has ended'
        return response

    def _tick(self) -> None:
        self._supervisor.tick()
        self._calls.poll()

    def _check_graph(self) -> None:
        self._check_types()
        # A latched emergency stop may be discovered just after the robot's sensors are.
        if self._checks_until_start:
            unheard = (topic for topic in self.robot.sensors if topic not in self._heard)
            absent = [topic for topic in unheard if not self.get_publishers_info_by_topic(topic)]
            self._checks_until_start -= not absent
            reason = f'nothing publishes {listed(absent)}' if absent else 'starting'
            self._supervisor.hold('start', reason if self._checks_until_start else None)

    def _check_types(self) -> None:
        robot = self.robot
        heard = sorted({*robot.sensors, *robot.rewards.summed_topics, *robot.teacher_topics})
        problem = '; '.join(
            type_faults(self.robot, heard, self.get_publishers_info_by_topic).values()
        )
        self._supervisor.hold('types', problem or None)
        if problem:
            self._diagnostics.complain(problem)

    def state(self) -> State:
        """What /diagnostics reports."""
        supervisor = self._supervisor
        figures = {
            'steps': supervisor.steps,
            'episodes': supervisor.episodes,
            'successes': supervisor.results['success'],
            'failures': supervisor.results['failure'],
            'interruptions': supervisor.interruptions,
        }
        if supervisor.needs_attention:
            also = None if supervisor.active else self._emergency.reason
            return WARN, f'standing: {supervisor.standing}' + (f'; {also}' if also else ''), figures
        if self._link.waited > _PATIENCE:
            return WARN, 'waiting for the learner', figures
        if supervisor.is_taken_over:
            return OK, _TAKEN_OVER, figures
        if pace := supervisor.pace.remark():
            return WARN, f'running, but {pace}', figures
        return OK, f'standing: {supervisor.standing}' if supervisor.standing else 'running', figures

    def _report_change(self) -> None:
        level, summary, _ = self.state()
        summary = 'running' if level == OK and summary != _TAKEN_OVER else summary
        if (kind := without_figures(summary)) != self._reported:
            self._reported = kind
            self._diagnostics.publish()
            if level == OK:
                self.get_logger().info(summary)
            else:
                self.get_logger().warning(summary)


def _without_time(receive: Callable[[Any], None], message: Any, sent: int) -> None:
    receive(message)


def _refusing_bad_transitions(change_state: Any, request: Any, response: Any) -> Any:
    """rclpy raises, and so ends the process, on a transition id that the state does not allow."""
    try:
        return change_state(request, response)
    except rclpy_implementation.RCLError:
        response.success = False
        return response


def main() -> int:
    """Run the node."""
    return run_node(RobotBridge, in_control=True)


if __name__ == '__main__':
    sys.exit(main())
