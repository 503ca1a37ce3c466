"""What a person's commands do to the robot's steps."""

from typing import NamedTuple

from clrl_ros.protocol.transition import Bits
from clrl_ros.robot.control.pace import LEEWAY, Pace
from clrl_ros.robot.control.teleop import Teleop
from clrl_ros.robot.file.robot_file import Robot
from clrl_ros.robot.task import RobotTask

NOTHING_ALLOWED = 'a person is in charge, and asks for no action that is allowed now'


class Request(NamedTuple):
    """What a person in charge asks for: an allowed action or None, and whether to begin a step."""

    action: int | None
    begins_step: bool


class Takeover:
    """A person's requests, within the guards and the pace of the task."""

    def __init__(self, robot: Robot, task: RobotTask, pace: Pace) -> None:
        self.teleop = Teleop(robot)
        self._task, self._pace = task, pace
        self._leeway = LEEWAY * robot.period
        self._was_legal = task.legal()
        self.is_taught = False
        """Whether a person chose the episode's latest action."""

    def request(self, steady: float) -> Request | None:
        """None unless a person is in charge."""
        if not self.teleop.is_in_charge(steady):
            return None
        action = self.teleop.action(steady)
        if action is None or not self._task.legal()[action]:
            return Request(None, begins_step=False)
        return Request(action, begins_step=not self.teleop.is_spent)

    def note_step(self, action: int, legal: Bits, is_taught: bool) -> None:
        """A step begins, whoever chose its action among the `legal` ones."""
        self._was_legal, self.is_taught = legal, is_taught
        if is_taught:
            self.teleop.begin(action)

    def change_step(self, wanted: int | None, now: float, is_simulating: bool) -> None:
        """A stop acts at once. Another action waits for the next step, unless this one is new."""
        task = self._task
        if wanted == task.action:
            return
        if wanted is None or not self.is_taught:
            task.cut('teleop')
        elif (
            now - self._pace.began < self._leeway
            and self._was_legal[wanted]
            and task.cut_by is None
            and all(command.repeat for command in task.commands)
            and not is_simulating
        ):
            self.teleop.begin(wanted)
            task.apply(wanted, now)
