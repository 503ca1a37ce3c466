"""Read the `features` and `sensors` sections of a robot file."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from clrl_ros.errors import InputError, listed
from clrl_ros.protocol.names import value_of
from clrl_ros.robot.file.file_format import TESTS
from clrl_ros.robot.file.measure_keys import read_measure
from clrl_ros.robot.file.source import Source, items
from clrl_ros.robot.file.wording import condition_text, quantity_text
from clrl_ros.robot.measures.field import FieldValue
from clrl_ros.robot.message_types import checked_value
from clrl_ros.robot.sensing.detectors import HAS_VALUE, Test, above, below, between, bins, equals
from clrl_ros.robot.sensing.measure import Measure
from clrl_ros.robot.sensing.sample import Sensor
from clrl_ros.yaml_file import Key

UNSEEN = 'unseen'
"""The label of the bin that is on while there is nothing to measure."""

_ROUNDING = 0.06  # rad; 3.2 and 1.6 stand for pi and half of it
_ODOMETRY = (
    'nav_msgs/msg/Odometry',
    'geometry_msgs/msg/PoseStamped',
    'geometry_msgs/msg/PoseWithCovarianceStamped',
)
_THRESHOLDS: dict[str, Any] = {'above': above, 'below': below, 'between': between, 'bins': bins}


@dataclass(frozen=True)
class Detector:
    """One entry of `features`. `levels` gives each of its features the level at which it is on."""

    name: str
    topic: str
    measure: Measure
    test: Test
    levels: dict[str, int]
    hidden: bool = False
    quantity: str = ''
    condition: str = ''
    """The measure and the test in words, for the task's definition."""

    @property
    def is_reading(self) -> bool:
        """Whether it gives the learner its number, and makes no feature."""
        return not self.levels


def read_detectors(source: Source) -> list[Detector]:
    """The detectors, in the order of the file."""
    for topic, entry in source.data.get('sensors', {}).items():
        if 'type' in entry:
            source.topic_type(('sensors', topic), topic, entry)
    _read_odometry(source)
    detectors: list[Detector] = []
    owners: dict[str, str] = {}
    for name, entry in source.data['features'].items():
        key = ('features', name)
        measure, test = _read_test(source, key, entry, read_measure(source, key, entry))
        if measure.angle:
            _refuse_degrees(source, key, entry, *measure.angle)
        with source.file.at(*key):
            measure = measure.used_for(test)
        levels = _read_levels(source, name, entry, measure, test)
        for feature in levels:
            if owners.setdefault(feature, name) != name:
                raise source.file.error(key, f'{feature} is also made by {owners[feature]}')
        hidden = entry.get('hidden', False)
        words = quantity_text(entry), condition_text(entry)
        detectors.append(
            Detector(name, entry['topic'], measure, test or HAS_VALUE, levels, hidden, *words)
        )
    if all(detector.hidden for detector in detectors):
        raise source.file.error(('features',), 'needs at least one feature that is not hidden')
    return detectors


def _read_odometry(source: Source) -> None:
    """Note the type of the topic that says where the robot is, if the file names one."""
    if (topic := source.data.get('odometry')) is None:
        return
    key = ('odometry',)
    entry = {} if source.ros_name(key, topic) in source.topics else {'type': _ODOMETRY[0]}
    source.choice(key, 'type of odometry', source.topic_type(key, topic, entry), _ODOMETRY)


def read_sensors(source: Source, topics: Collection[str], timeout: float) -> dict[str, Sensor]:
    """The settings of each topic that is measured."""
    given = source.data.get('sensors', {})
    return {
        topic: Sensor(**{'timeout': timeout, **_without_type(given.get(topic, {}))})
        for topic in topics
    }


def _without_type(entry: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in entry.items() if name != 'type'}


def _read_test(
    source: Source, key: Key, entry: dict[str, Any], measure: Measure
) -> tuple[Measure, Test | None]:
    """A number with no test is a reading, for which this gives None."""
    kind, base = source.at_most_one(key, entry, *TESTS), measure.value_type
    if kind in (None, 'equals') and 'hysteresis' in entry:
        raise source.file.error((*key, 'hysteresis'), 'goes with above, below, between or bins')
    if kind is None:
        if base == 'bool' or (base is None and entry.get('hidden')):
            return measure, equals([True])
        if entry.get('hidden') or (base or '').endswith('string'):
            raise source.file.error(key, f'needs a test; expected one of: {listed(TESTS)}')
        return measure, None
    given = entry[kind]
    with source.file.at(*key, kind):
        if kind == 'equals':
            return _read_equals([value for _, value in items(key, given)], measure, base)
        if base and base.endswith('string'):
            raise InputError('the field is text, which only equals can test')
        if isinstance(given, list) and any(low >= high for low, high in pairwise(given)):
            raise InputError('the numbers must rise from left to right')
    return measure, _THRESHOLDS[kind](given, entry.get('hysteresis', 0.0))


def _refuse_degrees(
    source: Source, key: Key, entry: dict[str, Any], angle: str, largest: float
) -> None:
    for name in (*TESTS, 'hysteresis'):
        for place, value in items((*key, name), entry.get(name, [])):
            if abs(value) > largest + _ROUNDING:
                raise source.file.error(
                    place,
                    f'a {angle} is within ±{largest:.2f}, so it is never {value}; angles are in '
                    f'radians, and {value} degrees are {math.radians(value):.3g}',
                )


def _read_equals(values: list[Any], measure: Measure, base: str | None) -> tuple[Measure, Test]:
    if not values:
        raise InputError('needs at least one value')
    is_text = base.endswith('string') if base else isinstance(values[0], str)
    if base or is_text:
        values = [checked_value(value, base or 'string') for value in values]
    if is_text and isinstance(measure, FieldValue):
        return replace(measure, texts=tuple(values)), equals(range(len(values)))
    numbers = [checked_value(v if isinstance(v, str) else +v, 'float64') for v in values]
    return measure, equals(np.array(numbers, np.float32).tolist() if base == 'float32' else numbers)


def _read_levels(
    source: Source, name: str, entry: dict[str, Any], measure: Measure, test: Test | None
) -> dict[str, int]:
    key = ('features', name, 'labels')
    if 'bins' not in entry:
        if 'labels' in entry:
            raise source.file.error(key, 'goes with bins')
        return {name: 1} if test else {}
    if value_of(name) is not None:
        raise source.file.error(key[:2], 'bins add =label to the name, so it cannot hold a =')
    count = len(entry['bins']) + 1
    labels = [int(x) if isinstance(x, int) else x for x in entry.get('labels', range(count))]
    levels = {f'{name}={label}': level for level, label in enumerate(labels)}
    if not len(levels) == len(labels) == count:
        raise source.file.error(key, f'expected {count} different labels, one more than the edges')
    if measure.may_be_absent and measure.value_type != 'bool':
        if UNSEEN in labels:
            raise source.file.error(key, f'{UNSEEN} is the label for when there is no value')
        levels[f'{name}={UNSEEN}'] = count
    return levels
