"""Tell which of a robot file's actions a recorded command comes closest to."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from clrl_ros.robot.file.actions import Actions
from clrl_ros.robot.message_types import leaves
from clrl_ros.yaml_file import Key

STOP = -1
_TOLERANCE = 0.5  # of the largest value that any action gives a field
_UNUSED_SCALE = 0.1  # stands in for that value in a field that no action sets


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
        keys = dict.fromkeys(key for candidate in candidates for key in candidate)
        self._columns = {key: index for index, key in enumerate(keys)}
        self._table = np.array([[values.get(key, 0.0) for key in keys] for values in candidates])
        largest = np.abs(self._table).max(axis=0)
        self._scales = np.where(largest > 0, largest, _UNUSED_SCALE)
        self._latest: dict[str, dict[Key, float]] = {}

    def match(self, topic: str, message: Any) -> int | None:
        """The action in force after this message: its index, STOP, or None if none is close."""
        self._latest[topic] = {
            _column(key, value): _magnitude(value) for key, value in _fields(message, (topic,))
        }
        recorded = np.zeros(len(self._columns))
        for values in self._latest.values():
            for key, value in values.items():
                if key in self._columns:
                    recorded[self._columns[key]] = value
                elif not abs(value) < _TOLERANCE * _UNUSED_SCALE:
                    return None
        distances = (np.abs(self._table - recorded) / self._scales).max(axis=1, initial=0)
        nearest = int(np.argmin(distances))
        if not distances[nearest] < _TOLERANCE:
            return None
        return nearest if nearest < len(distances) - 1 else STOP


def _column(key: Key, value: Any) -> Key:
    """Each text has a column of its own, which holds 1 where a field has that text."""
    return (*key, value) if isinstance(value, str) else key


def _magnitude(value: Any) -> float:
    return float(bool(value) if isinstance(value, str) else value)


def _fields(value: Any, key: Key) -> Iterator[tuple[Key, Any]]:
    if isinstance(value, list | np.ndarray):
        for index, item in enumerate(value):
            yield from _fields(item, (*key, index))
    elif hasattr(value, '__dict__'):
        for name, item in vars(value).items():
            if name[0].islower() and name != 'header':  # constants are in capitals
                yield from _fields(item, (*key, name))
    else:
        yield key, value
