"""An entry of `features` or `reward`, as a kind of measure gets it to parse."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from clrl_ros.errors import InputError
from clrl_ros.robot.message_types import Field, Types
from clrl_ros.robot.sensing.field_path import EACH, field_at, parse_path
from clrl_ros.yaml_file import Key, YamlFile


@dataclass(frozen=True)
class MeasureEntry:
    """`values` holds the entry's keys, and `message_type` is that of its topic."""

    file: YamlFile
    key: Key
    values: dict[str, Any]
    message_type: str
    types: Types

    @property
    def fields(self) -> dict[str, Field] | None:
        """The fields of the message; None if the types cannot tell."""
        return self.types(self.message_type)

    def at(self, *names: str) -> AbstractContextManager[None]:
        """Give any InputError raised in the block the place of a key of this entry."""
        return self.file.at(*self.key, *names)

    def require_type(self, name: str, *message_types: str) -> None:
        """Refuse a topic of any other type than these, which the key `name` needs."""
        if self.message_type not in message_types:
            wanted = ' or '.join(message_types)
            raise self.file.error((*self.key, name), f'needs a {wanted}, not a {self.message_type}')

    def path(self, text: str, allow_each: bool = False) -> tuple[Key, Field | None]:
        """A path into the message, where '' is the message itself, and the field there."""
        path = parse_path(text) if text or 'field' in self.values else ()
        if EACH in path and not allow_each:
            raise InputError('[*] goes only with a plain field or a count; give an index')
        return path, field_at(path, self.message_type, self.types)

    def intervals(self, name: str) -> dict[str, Any]:
        """The pairs of ends under a key, by axis."""
        for axis, (low, high) in self.values[name].items():
            if low >= high:
                place = (*self.key, name, axis)
                raise self.file.error(place, 'the numbers must rise from left to right')
        return {axis: tuple(ends) for axis, ends in self.values[name].items()}

    def has_fields(self, field: Field, *names: str) -> bool:
        """Whether a field is one message with these fields, as far as the types can tell."""
        is_one = field.is_message and not field.is_array
        return is_one and set(names) <= set(self.types(field.type) or names)
