"""Load a robot file, and refuse any mistake in it with its place and the valid choices."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from clrl_ros.protocol.names import group_of
from clrl_ros.protocol.schema import Schema
from clrl_ros.robot.file.actions import Actions, read_actions
from clrl_ros.robot.file.features import Sensor, read_detectors, read_sensors
from clrl_ros.robot.file.rewards import Rewards, read_rewards
from clrl_ros.robot.file.source import Source, TopicType, items
from clrl_ros.robot.message_types import Field, Types, checked_message, type_name
from clrl_ros.robot.sensing.detectors import Detector

_REQUIRED = ('period', 'actions', 'stop')
_COMMAND_RATE = 20.0  # Hz; some bases drop a command after 0.125 s


class ResetService(NamedTuple):
    """The call that puts the robot back at the start."""

    name: str
    type: str
    request: dict[str, Any]


class Episode(NamedTuple):
    """When an episode ends. `reset` is a service, `person` or `none`."""

    end: tuple[str, ...]
    steps: int | None
    reset: ResetService | str


@dataclass(frozen=True)
class Senses:
    """What a robot file detects."""

    detectors: list[Detector]
    sensors: dict[str, Sensor]
    topics: dict[str, TopicType]
    scans: set[str]
    """The topics that have sectors."""
    frame: str | None
    """The robot's frame in tf, if the file names it."""


@dataclass(frozen=True)
class Robot(Senses):
    """A whole robot file. Times are in seconds, and `command_rate` in Hz."""

    schema: Schema
    actions: Actions
    rewards: Rewards
    episode: Episode
    period: float
    timeout: float
    command_rate: float
    emergency_stop: str
    needs_button: bool
    """Whether the file names `emergency_stop`, so that a button must be heard from."""


def load_robot(path: str | Path, types: Types | None = None) -> Robot:
    """Read a robot file. Fields and messages are checked as far as `types` knows them."""
    return _read_robot(Source(path, types))


def load_senses(path: str | Path, types: Types | None = None) -> Senses:
    """Read a robot file that may, so far, have only its features."""
    source = Source(path, types)
    if all(name in source.data for name in _REQUIRED):
        return _read_robot(source)
    detectors = read_detectors(source)
    _read_schema(source, detectors, ('none',))
    topics = dict.fromkeys(detector.topic for detector in detectors)
    sensors = read_sensors(source, topics, _timeout(source))
    return Senses(detectors, sensors, source.topics, source.scans, source.data.get('frame'))


def _timeout(source: Source) -> float:
    return source.data.get('timeout', 2 * source.data.get('period', 0.2) + 0.2)


def _read_robot(source: Source) -> Robot:
    data = source.data
    for name in _REQUIRED:
        if name not in data:
            raise source.file.error((), f'missing key {name!r}')
    detectors = read_detectors(source)
    features = dict.fromkeys(name for detector in detectors for name in detector.levels)
    actions = read_actions(source, features)
    rewards = read_rewards(source, features, actions)
    topics = dict.fromkeys(detector.topic for detector in detectors)
    topics.update(dict.fromkeys(term.topic for term in rewards.measured if term.use != 'sum'))
    topics.update(dict.fromkeys(command.hold for command in actions.stop if command.hold))
    for topic in data.get('sensors', {}):
        source.choice(('sensors', topic), 'sensor topic', topic, topics)
    timeout = _timeout(source)
    if timeout <= data['period']:
        raise source.file.error(('timeout',), 'must be longer than the period')
    emergency_stop = data.get('emergency_stop', 'emergency_stop')
    entry = {'type': 'std_msgs/msg/Bool'}
    source.topic_type(('emergency_stop',), emergency_stop, entry)
    return Robot(
        detectors=detectors,
        sensors=read_sensors(source, topics, timeout),
        topics=source.topics,
        scans=source.scans,
        frame=data.get('frame'),
        schema=_read_schema(source, detectors, actions.names),
        actions=actions,
        rewards=rewards,
        episode=_read_episode(source, features),
        period=float(data['period']),
        timeout=timeout,
        command_rate=data.get('command_rate', _COMMAND_RATE),
        emergency_stop=emergency_stop,
        needs_button='emergency_stop' in data,
    )


def _read_schema(source: Source, detectors: list[Detector], actions: tuple[str, ...]) -> Schema:
    features = [name for detector in detectors if not detector.hidden for name in detector.levels]
    groups = dict.fromkeys(map(group_of, features))
    context = items(('context',), source.data.get('context', []))
    names = [source.choice(key, 'group', name, groups) for key, name in context]
    with source.file.at():
        return Schema(features, actions, names)


def _read_episode(source: Source, features: Collection[str]) -> Episode:
    entry = source.data.get('episode', {})
    ends = items(('episode', 'end'), entry.get('end', []))
    end = tuple(source.choice(key, 'feature', name, features) for key, name in ends)
    key, reset = ('episode', 'reset'), entry.get('reset', 'person')
    if isinstance(reset, str):
        source.choice(key, 'reset', reset, ('person', 'none', '{service: NAME, type: TYPE}'))
        return Episode(end, entry.get('steps'), reset)
    with source.file.at(*key, 'type'):
        name = type_name(reset['type'], 'srv')
        source.types(f'{name}_Request')
    request = checked_message(
        source.file,
        (*key, 'request'),
        reset.get('request', {}),
        Field(f'{name}_Request'),
        source.types,
    )
    service = ResetService(source.ros_name((*key, 'service'), reset['service']), name, request)
    return Episode(end, entry.get('steps'), service)
