"""Paths into a message, such as `poses[0].position.x`. They are parsed, never evaluated."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import attrgetter, itemgetter
from typing import Any

from clrl_ros import limits
from clrl_ros.errors import InputError, listed, quoted, unknown
from clrl_ros.robot.message_types import Field, Types
from clrl_ros.yaml_file import Key

EACH = '*'
"""In a path, the index that stands for every item."""

_STEP = re.compile(r'([A-Za-z][A-Za-z0-9_]*)(?:\[(?:(-?[0-9]{1,9})|(\*))\])?')


def parse_path(text: str) -> Key:
    """Split a path into field names and indices."""
    if len(text) > limits.NAME_LENGTH:
        raise InputError(f'{quoted(text)} is past the limit of {limits.NAME_LENGTH} characters')
    path: list[str | int] = []
    for step in text.split('.'):
        if not (match := _STEP.fullmatch(step)):
            raise InputError(f'{quoted(text)} is not a field path like poses[0].position.x')
        name, index, each = match.groups()
        path += [name, EACH] if each else [name] if index is None else [name, int(index)]
    return tuple(path)


def field_at(path: Key, message_type: str, types: Types) -> Field | None:
    """The field that a path leads to; None if the types cannot tell."""
    field, name = Field(message_type), message_type
    for step in path:
        if isinstance(step, int) or step == EACH:
            if not field.is_array:
                raise InputError(f'{name} is not an array, so it takes no index')
            if isinstance(step, int) and field.length and not -field.length <= step < field.length:
                raise InputError(f'{name} has indices from 0 to {field.length - 1}, not {step}')
            field = Field(field.type)
        elif field.is_array:
            raise InputError(f'{name} is an array; give an index, as in {name}[0] or {name}[*]')
        elif not field.is_message:
            raise InputError(f'{name} is a {field.type}, which has no field {quoted(step)}')
        elif (fields := types(field.type)) is None:
            return None
        elif step not in fields:
            raise unknown('field', step, fields, field.type)
        else:
            field, name = fields[step], step
    return field


def require_plain(field: Field, types: Types) -> None:
    """Refuse a field that is not one number, truth value or text."""
    if field.is_array:
        raise InputError('this is an array; add an index, such as [0], or [*] for any item')
    if field.is_message:
        choices = listed(types(field.type) or ())
        raise InputError(f'this is a whole {field.type}; go on to one of its fields: {choices}')


@dataclass(frozen=True)
class AtPath:
    """The part of a measure that finds its place in a message."""

    path: Key

    @cached_property
    def get(self) -> Callable[[Any], Any]:
        """The `getter` of the path."""
        return getter(self.path)


@lru_cache(maxsize=256)
def getter(path: Key) -> Callable[[Any], Any]:
    """A function that follows the path. It raises IndexError where an array is too short.

    With `EACH` in the path, it gives all that it reaches as one sequence.
    """
    if EACH in path:
        before, after = path[: path.index(EACH)], path[path.index(EACH) + 1 :]
        items, rest = getter(before), getter(after)
        if EACH in after:
            return lambda value: [found for item in items(value) for found in rest(item)]
        return (lambda value: list(map(rest, items(value)))) if after else items
    if path and all(isinstance(step, str) for step in path):
        return attrgetter('.'.join(map(str, path)))
    steps: list[Any] = [attrgetter(s) if isinstance(s, str) else itemgetter(s) for s in path]

    def get(value: Any) -> Any:
        for step in steps:
            value = step(value)
        return value

    return get
