"""Tell which of a robot file's actions someone else's command comes closest to."""

from array import array
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from clrl_ros.protocol.transition import Floats
from clrl_ros.robot.file.actions import Actions
from clrl_ros.robot.message_types import leaves
from clrl_ros.yaml_file import Key

STOP = -1
_TOLERANCE = 0.5  # of the largest value that any action gives a field
_DEAD_ZONE = 0.1  # of that value
_UNUSED_SCALE = 0.1  # stands in for that value in a field that no action sets


class Match(NamedTuple):
    """How far a command is, in each field, from each action and lastly from the stop."""

    gaps: Floats

    @property
    def action(self) -> int | None:
        """The index of the nearest action, STOP, or None if nothing is close in every field."""
        is_close = self.gaps.max(1) < _TOLERANCE
        if not is_close.any():
            return None
        nearest = int(np.where(is_close, (self.gaps**2).sum(1), np.inf).argmin())
        return nearest if nearest < len(self.gaps) - 1 else STOP

    @property
    def nearest(self) -> int | None:
        """The nearest action however far it is, unless the command is to rest or is not finite."""
        distances = (self.gaps[:-1] ** 2).sum(1)
        return None if self.is_at_rest or np.isnan(distances).any() else int(distances.argmin())

    @property
    def is_at_rest(self) -> bool:
        """Whether it is the stop, give or take the drift of a stick."""
        return bool(self.gaps[-1].max() < _DEAD_ZONE) and self.action == STOP


def is_glide(before: Floats, after: Floats) -> bool:
    """Whether a command has moved as a stick does, and not jumped as it does at a key."""
    return bool(np.abs(after - before).max() < _TOLERANCE)


class CommandMatcher:
    """Compares the latest message on each command topic with every action, field by field."""

    def __init__(self, actions: Actions) -> None:
        candidates = [
            {
                _column(key, value): _magnitude(value)
                for command in commands
                for key, value in leaves(command.message, (command.topic,))
                if key[1] != 'header'
            }
            for commands in (*actions.commands, actions.stop)
        ]
        keys = [*dict.fromkeys(key for candidate in candidates for key in candidate), ()]
        self._columns = {key: index for index, key in enumerate(keys)}
        table = np.array([[values.get(key, 0.0) for key in keys] for values in candidates])
        largest = np.abs(table).max(axis=0)
        self._scales = np.where(largest > 0, largest, _UNUSED_SCALE)
        self._table = table / self._scales
        self._latest: dict[str, dict[Key, float]] = {}

    def read(self, topic: str, message: Any) -> Floats:
        """The command in force after this message, with each field as a share of its largest.

        The last item is the largest of the fields that no action sets.
        """
        self._latest[topic] = {
            _column(key, value): _magnitude(value) for key, value in _fields(message, (topic,))
        }
        command = np.zeros(len(self._columns))
        for values in self._latest.values():
            for key, value in values.items():
                if key in self._columns:
                    command[self._columns[key]] = value
                else:
                    command[-1] = np.maximum(command[-1], abs(value))
        return np.where(np.isfinite(command), command / self._scales, np.nan)

    def match(self, command: Floats) -> Match:
        """Compare a command that has been executed as it is."""
        return Match(np.abs(self._table - command))

    def match_request(self, topic: str, message: Any) -> Match:
        """Compare a message that asks for an action. More than any action gives counts as all."""
        return self.match(self.read(topic, message).clip(-1, 1))


def _column(key: Key, value: Any) -> Key:
    """A stamped velocity has the columns of a plain one. A text has one of its own, holding 1."""
    key = (key[0], *key[2:]) if key[1:2] == ('twist',) else key
    return (*key, value) if isinstance(value, str) else key


def _magnitude(value: Any) -> float:
    if isinstance(value, bytes):
        return float(value[0])
    return float(bool(value) if isinstance(value, str) else value)


def _fields(value: Any, key: Key) -> Iterator[tuple[Key, Any]]:
    """The plain values of a message from a bag or from ROS."""
    if isinstance(value, list | array | np.ndarray):
        for index, item in enumerate(value):
            yield from _fields(item, (*key, index))
    elif hasattr(value, '__dict__') or hasattr(value, 'get_fields_and_field_types'):
        for name in getattr(value, 'get_fields_and_field_types', lambda: vars(value))():
            if name[0].islower() and name != 'header':  # constants are in capitals
                yield from _fields(getattr(value, name), (*key, name))
    else:
        yield key, value
