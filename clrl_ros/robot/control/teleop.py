"""When a person is in charge of the robot, and which action they ask for."""

import math
from typing import Any

from clrl_ros.robot.command_match import STOP, CommandMatcher
from clrl_ros.robot.file.robot_file import Robot

_IDLE_GAP = 2.0  # s within which a second zero is a stick at rest, and not a key


class Teleop:
    """Any command takes over, and so does a zero on its own. A stream of zeros lets go."""

    def __init__(self, robot: Robot) -> None:
        self._teacher, self._actions = robot.teleop, robot.actions
        self._matcher = CommandMatcher(robot.actions) if robot.teleop else None
        self._action: int | None = None
        self._asked_until = self._in_charge_until = self._rested_at = -math.inf
        self.is_spent = False
        """Whether the latest message has had its one step, for an action that is sent only once."""

    def hear(self, message: Any, now: float) -> None:
        """Take a message from the person."""
        assert self._teacher and self._matcher
        match = self._matcher.match_request(self._teacher.command_topic, message)
        is_idle = match.is_at_rest and now - self._rested_at < _IDLE_GAP
        self._rested_at = now if match.is_at_rest else -math.inf
        if not is_idle:
            self._action, self.is_spent = None if match.action == STOP else match.action, False
            self._asked_until = now if match.is_at_rest else now + self._teacher.timeout
            self._in_charge_until = self._asked_until + self._teacher.release

    def is_in_charge(self, now: float) -> bool:
        """Whether the policy must keep out."""
        return now < self._in_charge_until

    def action(self, now: float) -> int | None:
        """The action that the person asks for; None if the robot is to stand."""
        return self._action if now < self._asked_until else None

    def begin(self, action: int) -> None:
        """Note that a step has begun for the person."""
        self.is_spent = not any(command.repeat for command in self._actions.commands[action])
