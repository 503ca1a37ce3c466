"""Read the `features` and `sensors` sections of a robot file."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from clrl_ros.errors import InputError, listed
from clrl_ros.robot.detectors import Above, Below, Between, Bins, Detector, Equals, Test
from clrl_ros.robot.field_path import field_at, parse_path, require_plain
from clrl_ros.robot.file_format import TESTS
from clrl_ros.robot.measures import Angle, FieldValue, JointValue, Measure, SectorRange
from clrl_ros.robot.message_types import Field, checked_value
from clrl_ros.robot.source import Source, items
from clrl_ros.yaml_file import Key

_SCAN_FIELDS = {'ranges', 'angle_min', 'angle_increment', 'range_min', 'range_max'}
_ORIENTATIONS = {
    'geometry_msgs/msg/Quaternion': None,
    'geometry_msgs/msg/QuaternionStamped': 'quaternion',
    'geometry_msgs/msg/PoseStamped': 'pose.orientation',
    'geometry_msgs/msg/PoseWithCovarianceStamped': 'pose.pose.orientation',
    'nav_msgs/msg/Odometry': 'pose.pose.orientation',
}


@dataclass(frozen=True)
class Sensor:
    """How the readings of one topic are treated."""

    timeout: float
    wait: bool = True
    latched: bool = False
    stamp: bool = True
    zero_is_clear: bool = False

    @property
    def waits(self) -> bool:
        """Whether each observation needs a reading that was taken after the action."""
        return self.wait and not self.latched


def read_detectors(source: Source) -> list[Detector]:
    """The detectors, in the order of the file."""
    for topic, entry in source.data.get('sensors', {}).items():
        if 'type' in entry:
            source.topic_type(('sensors', topic), topic, entry)
    detectors: list[Detector] = []
    owners: dict[str, str] = {}
    for name, entry in source.data['features'].items():
        key = ('features', name)
        measure, base = read_measure(source, key, entry)
        test = _read_test(source, key, entry, base)
        levels = _read_levels(source, name, entry)
        for feature in levels:
            if owners.setdefault(feature, name) != name:
                raise source.file.error(key, f'{feature} is also made by {owners[feature]}')
        hidden = entry.get('hidden', False)
        detectors.append(Detector(name, entry['topic'], measure, test, levels, hidden))
    if all(detector.hidden for detector in detectors):
        raise source.file.error(('features',), 'needs at least one feature that is not hidden')
    return detectors


def read_sensors(source: Source, topics: Collection[str], timeout: float) -> dict[str, Sensor]:
    """The settings of each topic that is measured."""
    given = source.data.get('sensors', {})
    return {
        topic: Sensor(**{'timeout': timeout, **_without_type(given.get(topic, {}))})
        for topic in topics
    }


def _without_type(entry: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in entry.items() if name != 'type'}


def read_measure(source: Source, key: Key, entry: dict[str, Any]) -> tuple[Measure, str | None]:
    """The value that an entry takes from its topic, and that value's type if it is known."""
    message_type = source.topic_type(key, entry['topic'], entry)
    fields = source.types(message_type)
    kind = source.at_most_one(key, entry, 'sector', 'joint', 'angle')
    if kind == 'sector':
        source.at_most_one(key, entry, 'sector', 'field')
        with source.file.at(*key, kind):
            return _sector(entry['sector'], message_type, fields), 'float64'
    default = {'joint': 'position', 'angle': _ORIENTATIONS.get(message_type, 'orientation')}
    text = entry.get('field', default.get(kind or '', 'data'))
    if kind is None and 'field' not in entry and fields is not None and 'data' not in fields:
        raise source.file.error(
            key, f'needs a sector, joint, angle or field; {message_type} has: {listed(fields)}'
        )
    with source.file.at(*key, 'field'):
        path = () if text is None else parse_path(text)
        field = field_at(path, message_type, source.types)
        if kind == 'joint':
            return _joint(str(entry['joint']), path, field, fields), 'float64'
        if kind == 'angle':
            if field and (field.is_array or not _has_fields(source, field, set('xyzw'))):
                raise InputError(f'an angle needs a quaternion, and this is a {field.type}')
            return Angle(entry['angle'], path), 'float64'
        if field:
            require_plain(field, source.types)
    return FieldValue(path), field.type if field else None


def _has_fields(source: Source, field: Field, names: set[str]) -> bool:
    return field.is_message and names <= set(source.types(field.type) or names)


def _sector(ends: list[float], message_type: str, fields: dict[str, Field] | None) -> SectorRange:
    if fields is not None and not set(fields) >= _SCAN_FIELDS:
        raise InputError(f'a sector needs a sensor_msgs/msg/LaserScan, not a {message_type}')
    if max(map(abs, ends)) > math.tau + 0.02:
        raise InputError(f'{ends} goes past a whole turn; angles are in radians')
    if ends[0] == ends[1]:
        raise InputError(f'{ends} has no width')
    return SectorRange(*ends)


def _joint(
    joint: str, path: Key, field: Field | None, fields: dict[str, Field] | None
) -> JointValue:
    if field is None or fields is None:
        return JointValue(joint, 'name', path)
    names = [name for name in ('name', 'joint_names') if fields.get(name, Field('')).is_array]
    if not names:
        raise InputError('a joint needs a message with a list called name or joint_names')
    if not field.is_array or field.is_message or field.type.endswith('string'):
        raise InputError('with a joint, this must be an array of numbers, such as velocity')
    return JointValue(joint, names[0], path)


def _read_test(source: Source, key: Key, entry: dict[str, Any], base: str | None) -> Test:
    kind = source.at_most_one(key, entry, *TESTS)
    if kind in (None, 'equals') and 'hysteresis' in entry:
        raise source.file.error((*key, 'hysteresis'), 'goes with above, below, between or bins')
    if kind is None:
        if base not in ('bool', None):
            raise source.file.error(key, f'needs a test; expected one of: {listed(TESTS)}')
        return Equals((True,))
    if kind == 'equals':
        values = [value for _, value in items(key, entry['equals'])]
        with source.file.at(*key, kind):
            if not values:
                raise InputError('needs at least one value')
            return Equals(tuple(checked_value(v, base) if base else v for v in values))
    given, margin = entry[kind], entry.get('hysteresis', 0.0)
    if base and base.endswith('string'):
        raise source.file.error((*key, kind), 'the field is text, which only equals can test')
    if isinstance(given, list) and any(low >= high for low, high in pairwise(given)):
        raise source.file.error((*key, kind), 'the numbers must rise from left to right')
    if kind == 'bins':
        return Bins(tuple(given), margin)
    if kind == 'between':
        return Between(given[0], given[1], margin)
    return (Above if kind == 'above' else Below)(given, margin)


def _read_levels(source: Source, name: str, entry: dict[str, Any]) -> dict[str, int]:
    key = ('features', name, 'labels')
    if 'bins' not in entry:
        if 'labels' in entry:
            raise source.file.error(key, 'goes with bins')
        return {name: 1}
    if '=' in name:
        raise source.file.error(key[:2], 'bins add =label to the name, so it cannot hold a =')
    count = len(entry['bins']) + 1
    labels = entry.get('labels', range(count))
    levels = {f'{name}={label}': level for level, label in enumerate(labels)}
    if not len(levels) == len(labels) == count:
        raise source.file.error(key, f'expected {count} different labels, one more than the edges')
    return levels
