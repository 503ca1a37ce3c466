"""Read the keys by which a feature or a reward takes a value from a topic."""

import math
from typing import Any

from clrl_ros.errors import InputError, listed
from clrl_ros.robot.file.source import Source
from clrl_ros.robot.message_types import Field
from clrl_ros.robot.sensing.field_path import field_at, parse_path, require_plain
from clrl_ros.robot.sensing.measures import Angle, FieldValue, JointValue, Measure, SectorRange
from clrl_ros.yaml_file import Key

_SCAN_FIELDS = {'ranges', 'angle_min', 'angle_increment', 'range_min', 'range_max'}
_ORIENTATIONS = {
    'geometry_msgs/msg/Quaternion': None,
    'geometry_msgs/msg/QuaternionStamped': 'quaternion',
    'geometry_msgs/msg/PoseStamped': 'pose.orientation',
    'geometry_msgs/msg/PoseWithCovarianceStamped': 'pose.pose.orientation',
    'nav_msgs/msg/Odometry': 'pose.pose.orientation',
}


def read_measure(source: Source, key: Key, entry: dict[str, Any]) -> tuple[Measure, str | None]:
    """The value that an entry takes from its topic, and that value's type if it is known."""
    message_type = source.topic_type(key, entry['topic'], entry)
    fields = source.types(message_type)
    kind = source.at_most_one(key, entry, 'sector', 'joint', 'angle')
    if kind == 'sector':
        source.at_most_one(key, entry, 'sector', 'field')
        source.scans.add(entry['topic'])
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
            return Angle(path, entry['angle']), 'float64'
        if field:
            require_plain(field, source.types)
    return FieldValue(path), field.type if field else None


def _has_fields(source: Source, field: Field, names: set[str]) -> bool:
    return field.is_message and names <= set(source.types(field.type) or names)


def _sector(ends: list[float], message_type: str, fields: dict[str, Field] | None) -> SectorRange:
    if fields is not None and not set(fields) >= _SCAN_FIELDS:
        raise InputError(f'a sector needs a sensor_msgs/msg/LaserScan, not a {message_type}')
    if max(*map(abs, ends), abs(ends[1] - ends[0])) > math.tau + 0.02:
        raise InputError(f'{ends} goes past a whole turn; angles are in radians')
    if ends[0] == ends[1]:
        raise InputError(f'{ends} has no width')
    return SectorRange(*ends)


def _joint(
    joint: str, path: Key, field: Field | None, fields: dict[str, Field] | None
) -> JointValue:
    if field is None or fields is None:
        return JointValue(path, joint, 'name')
    names = [name for name in ('name', 'joint_names') if fields.get(name, Field('')).is_array]
    if not names:
        raise InputError('a joint needs a message with a list called name or joint_names')
    if not field.is_array or field.is_message or field.type.endswith('string'):
        raise InputError('with a joint, this must be an array of numbers, such as velocity')
    return JointValue(path, joint, names[0])
