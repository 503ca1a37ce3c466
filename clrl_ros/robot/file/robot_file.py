"""Load a robot file, and refuse any mistake in it with its place and the valid choices."""

from dataclasses import dataclass, replace
from pathlib import Path

from clrl_ros.protocol.names import group_of
from clrl_ros.protocol.schema import Schema
from clrl_ros.robot.file.actions import Actions, read_actions
from clrl_ros.robot.file.definition import Stored, define
from clrl_ros.robot.file.episode import Episode, ServiceCall, read_episode, read_service
from clrl_ros.robot.file.features import Detector, read_detectors, read_sensors
from clrl_ros.robot.file.rewards import Rewards, read_rewards
from clrl_ros.robot.file.source import Source, TopicType, items
from clrl_ros.robot.file.teachers import TeacherTopic, read_teacher
from clrl_ros.robot.message_types import Types
from clrl_ros.robot.sensing.sample import Sensor

_REQUIRED = ('period', 'actions', 'stop')
_USUAL_PERIOD = 0.2  # s; for a file that has only its features so far
_COMMAND_RATE = 20.0  # Hz; some bases drop a command after 0.125 s


@dataclass(frozen=True)
class Senses:
    """What a robot file detects."""

    detectors: list[Detector]
    sensors: dict[str, Sensor]
    topics: dict[str, TopicType]
    needs_tf: bool
    frame: str | None
    """The robot's frame in tf, if the file names it."""
    odometry: str | None
    """The topic that says where the robot is, if the file names one."""
    period: float
    """Seconds a step."""


@dataclass(frozen=True)
class Robot(Senses):
    """A whole robot file. Times are in seconds, and `command_rate` in Hz."""

    schema: Schema
    actions: Actions
    rewards: Rewards
    episode: Episode
    stored: Stored
    teleop: TeacherTopic | None
    baseline: TeacherTopic | None
    step: ServiceCall | None
    """The service that makes a simulator advance."""
    timeout: float
    command_rate: float
    emergency_stop: str
    needs_button: bool
    """Whether the file names `emergency_stop`, so that a button must be heard from."""

    @property
    def teacher_topics(self) -> list[str]:
        """Those of `teleop` and `baseline`."""
        return [teacher.topic for teacher in (self.teleop, self.baseline) if teacher]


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
    return _read_senses(source, detectors, [])


def _timeout(source: Source) -> float:
    return source.data.get('timeout', 2 * source.data.get('period', _USUAL_PERIOD) + 0.2)


def _read_senses(source: Source, detectors: list[Detector], further: list[str | None]) -> Senses:
    """`further` names the sensor topics besides those of the detectors and the odometry."""
    data = source.data
    names = [*(detector.topic for detector in detectors), data.get('odometry'), *further]
    return Senses(
        detectors=detectors,
        sensors=read_sensors(source, dict.fromkeys(filter(None, names)), _timeout(source)),
        topics=source.topics,
        needs_tf=source.needs_tf,
        frame=data.get('frame'),
        odometry=data.get('odometry'),
        period=float(data.get('period', _USUAL_PERIOD)),
    )


def _read_robot(source: Source) -> Robot:
    data = source.data
    for name in _REQUIRED:
        if name not in data:
            raise source.file.error((), f'missing key {name!r}')
    detectors = read_detectors(source)
    features = dict.fromkeys(name for detector in detectors for name in detector.levels)
    actions = read_actions(source, features)
    rewards = read_rewards(source, features, actions)
    rewarded = [term.topic for term in rewards.measured if term.use != 'sum']
    senses = _read_senses(source, detectors, [*rewarded, *(c.hold for c in actions.stop)])
    for topic in data.get('sensors', {}):
        source.choice(('sensors', topic), 'sensor topic', topic, senses.sensors)
    timeout = _timeout(source)
    if timeout <= data['period']:
        raise source.file.error(('timeout',), 'must be longer than the period')
    emergency_stop = data.get('emergency_stop', 'emergency_stop')
    entry = {'type': 'std_msgs/msg/Bool'}
    source.topic_type(('emergency_stop',), emergency_stop, entry)
    schema, episode = _read_schema(source, detectors, actions.names), read_episode(source, features)
    definition, stored = define(senses.period, detectors, actions, rewards, episode)
    return Robot(
        **vars(senses),
        schema=replace(schema, definition=definition),
        actions=actions,
        rewards=rewards,
        episode=episode,
        stored=stored,
        teleop=read_teacher(source, 'teleop', actions, timeout),
        baseline=read_teacher(source, 'baseline', actions, timeout),
        step=read_service(source, ('step',), data['step']) if 'step' in data else None,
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
        return Schema(features, actions, names, [d.name for d in detectors if d.is_reading])
