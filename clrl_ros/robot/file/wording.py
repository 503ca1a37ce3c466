"""Entries of a robot file as text that is the same however they were written."""

from collections.abc import Mapping
from typing import Any

from clrl_ros.robot.file.file_format import TESTS
from clrl_ros.robot.measures import MEASURE_KEYS

_USUAL = {'field': 'data', 'hysteresis': 0}


def text_of(value: Any) -> str:
    """As YAML, with keys in order and `1` for `1.0`."""
    if isinstance(value, Mapping):
        return ', '.join(f'{key}: {_nested(value[key])}' for key in sorted(value))
    if isinstance(value, list | tuple):
        return f'[{", ".join(map(_nested, value))}]'
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value + 0.0).removesuffix('.0') if isinstance(value, float) else str(value)


def quantity_text(entry: Mapping[str, Any]) -> str:
    """What an entry measures. The value of a list or of a text depends on its test too."""
    is_tested = '[*]' in entry.get('field', '') or str in map(type, _equalled(entry))
    keys = [*MEASURE_KEYS, *TESTS * is_tested]
    return text_of(_given(entry, keys)) or 'field: data'


def condition_text(entry: Mapping[str, Any]) -> str:
    """How an entry turns its quantity into features; empty for a reading."""
    test = _given(entry, [*TESTS, 'hysteresis', 'labels'])
    if 'equals' in test:
        test['equals'] = sorted(map(text_of, _equalled(entry)))
    return '' if test == {'equals': ['true']} else text_of(test)


def _given(entry: Mapping[str, Any], keys: list[str]) -> dict[str, Any]:
    usual = _USUAL | ({'field': 'position'} if 'joint' in entry else {})
    return {key: entry[key] for key in keys if key in entry and entry[key] != usual.get(key)}


def _equalled(entry: Mapping[str, Any]) -> list[Any]:
    values = entry.get('equals', [])
    return values if isinstance(values, list) else [values]


def _nested(value: Any) -> str:
    return f'{{{text_of(value)}}}' if isinstance(value, Mapping) else text_of(value)
