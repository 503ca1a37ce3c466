"""The services that the bridge calls for its supervisor: the resets, and a simulator's step."""

from collections.abc import Callable

from rclpy.node import Node

from clrl_ros.nodes.bridge.service_caller import ServiceCaller
from clrl_ros.robot.control.supervisor import Supervisor
from clrl_ros.robot.file.episode import ServiceCall
from clrl_ros.robot.file.robot_file import Robot


class RobotServices:
    """Call `poll` whenever the supervisor may have come to want one."""

    def __init__(
        self, node: Node, robot: Robot, supervisor: Supervisor, complain: Callable[[str], None]
    ) -> None:
        self._supervisor = supervisor
        self._resets = {
            id(reset): ServiceCaller(node, reset, 'reset', self._end_reset, complain)
            for reset in {id(reset): reset for reset in robot.episode.resets.values()}.values()
            if isinstance(reset, ServiceCall)
        }
        step = robot.step
        self._step = step and ServiceCaller(node, step, 'step', self._end_step, complain)

    def poll(self) -> None:
        """Make the calls that are due."""
        supervisor = self._supervisor
        reset = self._resets.get(id(supervisor.reset))
        if reset and supervisor.may_reset and reset.is_ready():
            reset.call()
        if self._step and self._step.is_ready() and supervisor.begin_simulator_step():
            self._step.call()

    def cancel_reset(self) -> None:
        """The robot has been reset in another way."""
        for reset in self._resets.values():
            reset.cancel()

    def _end_reset(self, has_succeeded: bool) -> None:
        if has_succeeded:
            self._supervisor.next_episode()
            self.poll()

    def _end_step(self, has_succeeded: bool) -> None:
        self._supervisor.end_simulator_step()
        if has_succeeded:
            self.poll()
