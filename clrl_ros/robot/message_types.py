"""What message types hold, and messages written as plain data."""

import math
import re
from array import array
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from clrl_ros.errors import InputError, quoted, unknown
from clrl_ros.yaml_file import TRUTH_WORDS, Key, YamlFile


class Field(NamedTuple):
    """A field's type. An array has at most `length` items (0: any number), or exactly so many."""

    type: str
    is_array: bool = False
    length: int = 0
    is_fixed: bool = False

    @property
    def is_message(self) -> bool:
        """Whether the field, or each of its items, has fields of its own."""
        return '/' in self.type


Types = Callable[[str], dict[str, Field] | None]
"""Gives the fields of a message type, or None if it cannot tell, so that nothing is checked."""

_TYPE_NAME = re.compile(r'([a-z][a-z0-9_]*)/(?:(msg|srv)/)?([A-Z][A-Za-z0-9]*)')
_DECLARATION = re.compile(r'(sequence<)?([\w/ ]+)(?:<\d+>)?(?:\[(\d+)\]|, (\d+)>|>)?')
_ALIASES = {'boolean': 'bool', 'octet': 'byte', 'float': 'float32', 'double': 'float64'}
_FLOAT32_MAX = 3.4e38


def type_name(text: str, kind: str = 'msg') -> str:
    """Spell a type in full: `sensor_msgs/Imu` is `sensor_msgs/msg/Imu`."""
    match = _TYPE_NAME.fullmatch(text)
    if not match or match[2] not in (None, kind):
        raise InputError(f'{quoted(text)} is not a type name like package/{kind}/Name')
    return f'{match[1]}/{kind}/{match[3]}'


@cache
def installed_class(name: str) -> Any:
    """The Python class of a message or service type in the sourced ROS."""
    package, kind, short = name.split('/')
    # Importing runs code, so a name from a file is first seen to be an interface package.
    spec = find_spec(package)
    folders = (spec and spec.submodule_search_locations) or []
    if not any(Path(folder, kind).is_dir() for folder in folders):
        raise InputError(f'package {package} of {name} is not installed; source its workspace')
    module = import_module(f'{package}.{kind}')
    if not hasattr(module, short):
        choices = (item for item in dir(module) if item[0].isupper() and '_' not in item)
        raise unknown('type', short, choices, f'{package}/{kind}')
    return getattr(module, short)


@cache
def installed_fields(name: str) -> dict[str, Field]:
    """The fields of a message type in the sourced ROS."""
    fields = {}
    for field, declaration in installed_class(name).get_fields_and_field_types().items():
        match = _DECLARATION.fullmatch(declaration)
        assert match, declaration
        sequence, base, size, bound = match.groups()
        base = base.replace('/', '/msg/') if '/' in base else _ALIASES.get(base, base)
        fields[field] = Field(base, bool(sequence or size), int(size or bound or 0), bool(size))
    return fields


def checked_message(file: YamlFile, key: Key, data: Any, field: Field, types: Types) -> Any:
    """Check plain data against a type, and return it with each value in its field's own type."""
    if field.is_array:
        if not isinstance(data, list):
            raise file.error(key, f'expected a list of {field.type}, got {quoted(data)}')
        if len(data) > field.length > 0 or (field.is_fixed and len(data) != field.length):
            count = field.length if field.is_fixed else f'at most {field.length}'
            raise file.error(key, f'expected {count} items, got {len(data)}')
        item = Field(field.type)
        return [checked_message(file, (*key, i), v, item, types) for i, v in enumerate(data)]
    if not field.is_message:
        with file.at(*key):
            return checked_value(data, field.type)
    fields = types(field.type)
    if fields is None:
        return data
    if not isinstance(data, dict):
        names = ', '.join(fields)
        raise file.error(key, f'expected a mapping with some of {names}; got {quoted(data)}')
    for name in data:
        if name not in fields:
            raise file.unknown((*key, name), f'{field.type} field', name, fields)
    return {n: checked_message(file, (*key, n), v, fields[n], types) for n, v in data.items()}


def checked_value(value: Any, base: str) -> Any:
    """A plain value as a field of type `base` holds it."""
    if base.endswith('string'):
        if not isinstance(value, str):
            raise InputError(f'expected text, got {quoted(value)}; quote it')
        return value
    if base == 'bool':
        value = TRUTH_WORDS.get(value.lower(), value) if isinstance(value, str) else value
        if value not in (True, False):
            raise InputError(f'expected true or false, got {quoted(value)}')
        return bool(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise InputError(f'expected a finite number, got {quoted(value)}')
    if base.startswith('float'):
        if base == 'float32' and abs(value) > _FLOAT32_MAX:
            raise InputError(f'{quoted(value)} does not fit in a float32')
        return float(value)
    bits = int(re.sub(r'\D', '', base) or 8)
    low = -(1 << bits - 1) if base.startswith('int') else 0
    if value != int(value) or not low <= value < low + (1 << bits):
        raise InputError(
            f'expected a whole number from {low} to {low + (1 << bits) - 1}, got {quoted(value)}'
        )
    return int(value)


def build_message(name: str, data: dict[str, Any]) -> Any:
    """Make a message of an installed type from checked plain data."""
    fields = installed_fields(name)

    def build(value: Any, base: str) -> Any:
        if isinstance(value, list):
            return [build(item, base) for item in value]
        if isinstance(value, dict):
            return build_message(base, value)
        if isinstance(value, array):
            return value
        if base.startswith('float'):
            return float(value)
        return bytes([value]) if base == 'byte' else value

    return installed_class(name)(**{n: build(v, fields[n].type) for n, v in data.items()})


def plain_data(value: Any) -> Any:
    """A message of an installed type as plain data. Arrays of numbers stay as they are."""
    if hasattr(value, 'get_fields_and_field_types'):
        return {n: plain_data(getattr(value, n)) for n in value.get_fields_and_field_types()}
    return list(map(plain_data, value)) if isinstance(value, list) else value


def seconds_in(time: Any) -> float:
    """A `Time` message in seconds; 0 for anything else."""
    return getattr(time, 'sec', 0) + getattr(time, 'nanosec', 0) * 1e-9


def stamp_of(message: Any) -> float | None:
    """When a message says that it was taken, in seconds; None if it does not say."""
    return seconds_in(getattr(getattr(message, 'header', None), 'stamp', None)) or None


def frame_of(message: Any) -> str:
    """The frame that a message names, without the slash that ROS 1 puts first; or ''."""
    return str(getattr(getattr(message, 'header', None), 'frame_id', '')).lstrip('/')


def leaves(data: Any, key: Key = ()) -> Iterator[tuple[Key, Any]]:
    """Each plain value in nested data, with the way to it."""
    if isinstance(data, dict | list):
        for part, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(item, (*key, part))
    else:
        yield key, data
