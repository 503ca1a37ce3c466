"""What a controller of the user's proposes."""

import math
from typing import Any

from clrl_ros.robot.command_match import CommandMatcher
from clrl_ros.robot.file.robot_file import Robot


class Baseline:
    """For a robot file with no baseline, it never advises and is never silent."""

    def __init__(self, robot: Robot) -> None:
        self._teacher = robot.baseline
        self._matcher = CommandMatcher(robot.actions) if robot.baseline else None
        self._action: int | None = None
        self.heard_at = -math.inf

    def hear(self, message: Any, now: float) -> None:
        """Take a message from the controller."""
        assert self._teacher and self._matcher
        match = self._matcher.match_request(self._teacher.command_topic, message)
        self._action, self.heard_at = match.nearest, now

    def silence(self, now: float) -> str | None:
        """Say so if the controller's last command is too old."""
        if self._teacher is None or 0 <= now - self.heard_at <= self._teacher.timeout:
            return None
        return f'the baseline is silent on {self._teacher.topic}'

    def advice(self, now: float) -> int | None:
        """The action nearest to the command in force; None for a stop."""
        return None if self.silence(now) else self._action
