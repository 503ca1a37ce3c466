"""When a person is in charge of the robot, and which action they ask for."""

import math
from typing import Any

import numpy as np

from clrl_ros.robot.command_match import STOP, CommandMatcher, Match
from clrl_ros.robot.file.robot_file import Robot

_IDLE_GAP = 2.0  # s within which a second zero is a stick at rest, and not a key
_LATEST_ZERO = 2.0  # s after a command; a later zero may be a joystick that reconnects
_STREAM_GAP = 0.22  # s between the messages of a stream, at most
_STREAM_LENGTH = 3  # messages
_LONGEST_KEY_DELAY = 1.0  # s before a key that is held starts to repeat


class StreamWatch:
    """Tells a joystick's stream from a keyboard's messages, by their timing.

    A held key repeats as fast as a joystick does, but only after a pause, and never changes.
    """

    def __init__(self) -> None:
        self._latest: Match | None = None
        self._heard_at = -math.inf
        self._length = 0
        self._is_key_repeat = False

    def is_stream(self, match: Match, now: float) -> bool:
        """Take the next message, and say whether it is part of a stream."""
        gap = now - self._heard_at
        is_same = self._latest is not None and np.array_equal(match.gaps, self._latest.gaps)
        self._latest, self._heard_at = match, now
        if gap > _STREAM_GAP:
            self._length = 0
            self._is_key_repeat = gap < _LONGEST_KEY_DELAY
        self._is_key_repeat &= is_same
        self._length += not self._is_key_repeat
        return self._length >= _STREAM_LENGTH


class Teleop:
    """Any command takes over, and so does a zero on its own.

    A keyboard lets go by falling silent. A joystick that falls silent has failed, so it lets go
    only with a zero soon after a command.
    """

    def __init__(self, robot: Robot) -> None:
        self._teacher, self._actions = robot.teleop, robot.actions
        self._matcher = CommandMatcher(robot.actions) if robot.teleop else None
        self._watch = StreamWatch()
        self._action: int | None = None
        self._asked_until = self._in_charge_until = self._rested_at = -math.inf
        self._commanded_at, self._owes_zero = -math.inf, False
        self.is_spent = False
        """Whether the latest message has had its one step, for an action that is sent only once."""

    def hear(self, message: Any, now: float) -> None:
        """Take a message from the person."""
        assert self._teacher and self._matcher
        match = self._matcher.match_request(self._teacher.command_topic, message)
        is_stream = self._watch.is_stream(match, now)
        if match.is_at_rest:
            self._owes_zero &= now - self._commanded_at > _LATEST_ZERO
        else:
            self._commanded_at, self._owes_zero = now, self._owes_zero or is_stream
        is_idle = match.is_at_rest and now - self._rested_at < _IDLE_GAP
        self._rested_at = now if match.is_at_rest else -math.inf
        if not is_idle:
            self._action, self.is_spent = None if match.action == STOP else match.action, False
            self._asked_until = now if match.is_at_rest else now + self._teacher.timeout
            self._in_charge_until = self._asked_until + self._teacher.release

    def is_in_charge(self, now: float) -> bool:
        """Whether the policy must keep out."""
        return self._owes_zero or now < self._in_charge_until

    def silence(self, now: float) -> str | None:
        """Say so if a stream has stopped with no zero."""
        if self._teacher is None or not self._owes_zero or now < self._asked_until:
            return None
        return (
            f'the commands on {self._teacher.topic} stopped with no zero, as when a joystick '
            'fails; to let the policy go on, drive for a moment and then send a zero (release the '
            'enable button, or press k on a keyboard)'
        )

    def action(self, now: float) -> int | None:
        """The action that the person asks for; None if the robot is to stand."""
        return self._action if now < self._asked_until else None

    def begin(self, action: int) -> None:
        """Note that a step has begun for the person."""
        self.is_spent = not any(command.repeat for command in self._actions.commands[action])
