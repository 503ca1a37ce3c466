"""The `episode` section, and the services that a robot file names."""

from collections.abc import Collection, Container
from typing import Any, NamedTuple

from clrl_ros.protocol.transition import RESULTS
from clrl_ros.robot.file.source import Source, items
from clrl_ros.robot.message_types import Field, checked_message, type_name
from clrl_ros.yaml_file import Key


class ServiceCall(NamedTuple):
    """A call that resets the robot, or steps its simulator."""

    name: str
    type: str
    request: dict[str, Any]


class Episode(NamedTuple):
    """When an episode ends, and how the robot is then reset."""

    end: tuple[str, ...]
    """Every feature that ends it, with those of `results`."""
    results: dict[str, tuple[str, ...]]
    """The features of `failure`, then of `success`: a step that is both is a failure."""
    steps: int | None
    resets: dict[str | None, ServiceCall | str]
    """A service, `person` or `none`: for each result, and under None for any other ending."""

    @property
    def can_end(self) -> bool:
        """False if the task is one endless episode."""
        return bool(self.end or self.steps)

    def result(self, on: Container[str]) -> str | None:
        """`success` or `failure`, if the features that are on say so."""
        return next((r for r, names in self.results.items() if any(n in on for n in names)), None)


def read_episode(source: Source, features: Collection[str]) -> Episode:
    """Read the section."""
    entry = source.data.get('episode', {})

    def named(name: str) -> tuple[str, ...]:
        given = items(('episode', name), entry.get(name, []))
        return tuple(source.choice(key, 'feature', feature, features) for key, feature in given)

    results = {result: named(result) for result in reversed(RESULTS)}
    if both := set(results['success']) & set(results['failure']):
        raise source.file.error(('episode', 'failure'), f'{min(both)} is a success too')
    usual = _read_reset(source, 'reset', entry.get('reset', 'person'))
    resets: dict[str | None, ServiceCall | str] = {None: usual}
    for result in RESULTS:
        name = f'reset_after_{result}'
        if name in entry and not results[result]:
            raise source.file.error(('episode', name), f'needs a feature under {result}')
        resets[result] = _read_reset(source, name, entry[name]) if name in entry else usual
    end = tuple(dict.fromkeys([*named('end'), *results['failure'], *results['success']]))
    return Episode(end, results, entry.get('steps'), resets)


def read_service(source: Source, key: Key, entry: dict[str, Any]) -> ServiceCall:
    """Read a `service` with its `type` and `request`."""
    with source.file.at(*key, 'type'):
        name = type_name(entry['type'], 'srv')
        source.types(f'{name}_Request')
    given, field = entry.get('request', {}), Field(f'{name}_Request')
    request = checked_message(source.file, (*key, 'request'), given, field, source.types)
    return ServiceCall(source.ros_name((*key, 'service'), entry['service']), name, request)


def _read_reset(source: Source, name: str, reset: Any) -> ServiceCall | str:
    key = ('episode', name)
    if isinstance(reset, str):
        return source.choice(key, 'reset', reset, ('person', 'none', '{service: NAME, type: TYPE}'))
    return read_service(source, key, reset)
