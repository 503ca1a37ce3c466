"""Reading a sweep file into its cells, with every mistake found before any of them runs."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from clrl_ros import limits
from clrl_ros.experiments.tasks import Task, find_task, typed_setting, world_type
from clrl_ros.learning.algorithms import DEFAULT_ALGORITHM, learner_type, make_learner
from clrl_ros.learning.learner import SEED
from clrl_ros.settings import Settings
from clrl_ros.yaml_file import Key, YamlFile, read_yaml

_COUNT = {'type': 'integer', 'minimum': 1}
_SEED = {'type': 'integer', 'minimum': SEED.low, 'maximum': SEED.high // 2}


def _mapping(*required: str, **properties: Any) -> dict[str, Any]:
    closed = {'type': 'object', 'additionalProperties': False}
    return {**closed, 'properties': properties, 'required': list(required)}


def _entries(key: str) -> dict[str, Any]:
    entry = {'required': [key], 'properties': {key: {'type': 'string'}}}
    return {'type': 'array', 'minItems': 1, 'items': {'type': ['string', 'object'], **entry}}


_FORMAT = _mapping(
    'tasks',
    tasks=_entries('task'),
    algorithms=_entries('algorithm'),
    parameters={'type': 'object'},
    seeds={**_COUNT, 'type': ['integer', 'array'], 'items': _SEED, 'minItems': 1},
    steps=_COUNT,
    episodes=_COUNT,
    tests=_mapping(first=_COUNT, growth={'type': 'number', 'minimum': 1.01}, episodes=_COUNT),
    goal=_mapping(
        'figure', figure={'type': 'string'}, at_least={'type': 'number'}, at_most={'type': 'number'}
    ),
)


class _Choice(NamedTuple):
    """A task or an algorithm with one value for each setting, and where the file names it."""

    key: Key
    name: str
    settings: dict[str, Any]


def read_sweep(path: str | Path) -> list[dict[str, Any]]:
    """The cells, for `run_trial`, of every task with every algorithm and every seed."""
    file = read_yaml(path, _FORMAT)
    file.data.setdefault('algorithms', [DEFAULT_ALGORITHM])
    seeds = file.data.get('seeds', 10)
    seeds = list(dict.fromkeys(map(int, seeds))) if isinstance(seeds, list) else range(int(seeds))
    _check_size(file, ('seeds',), seeds.stop if isinstance(seeds, range) else len(seeds))
    shared = {'schedule': _schedule(file), 'goal': _goal(file)}
    tasks = _distinct(file, _tasks(file))
    algorithms = _distinct(file, _algorithms(file))
    _check_size(file, (), len(tasks) * len(algorithms) * len(seeds))
    _try_out(file, tasks, algorithms)
    return [
        {
            'task': task.name,
            'task_settings': task.settings,
            'algorithm': algorithm.name,
            'settings': algorithm.settings,
            'seed': seed,
            **shared,
        }
        for task, algorithm, seed in product(tasks, algorithms, seeds)
    ]


def _schedule(file: YamlFile) -> dict[str, Any]:
    units = [unit for unit in ('steps', 'episodes') if unit in file.data]
    if len(units) != 1:
        raise file.error(units[1:], 'give the training budget as one of: steps, episodes')
    tests = file.data.get('tests', {})
    if not math.isfinite(tests.get('growth', 1)):
        raise file.error(('tests', 'growth'), 'must be finite')
    tests = {key: value if key == 'growth' else int(value) for key, value in tests.items()}
    return {'budget': int(file.data[units[0]]), 'unit': units[0], **tests}


def _goal(file: YamlFile) -> dict[str, Any] | None:
    goal = file.data.get('goal')
    if goal is not None:
        bounds = [goal[key] for key in ('at_least', 'at_most') if key in goal]
        if len(bounds) != 1 or not math.isfinite(bounds[0]):
            raise file.error(('goal',), 'give a finite number for one of: at_least, at_most')
    return goal


def _listed(file: YamlFile, section: str, kind: str) -> Iterator[tuple[Key, str, dict[Key, Any]]]:
    """Each entry's place, name, and settings by their place."""
    for index, entry in enumerate(file.data[section]):
        entry = {kind: entry} if isinstance(entry, str) else entry
        settings: dict[Key, Any] = {(section, index, k): v for k, v in entry.items() if k != kind}
        yield (section, index), entry[kind], settings


def _tasks(file: YamlFile) -> Iterator[_Choice]:
    for key, name, given in _listed(file, 'tasks', 'task'):
        with file.at(*key):
            task = find_task(name, file.path.parent)
        for settings in _grid(file, world_type(task.name).settings_type, given):
            yield _Choice(key, task.name, {**task.settings, **settings})


def _algorithms(file: YamlFile) -> Iterator[_Choice]:
    """An entry of `parameters` applies to each algorithm that has it and does not set it."""
    parameters, known = file.data.get('parameters', {}), {}
    for key, name, given in _listed(file, 'algorithms', 'algorithm'):
        with file.at(*key):
            kind = learner_type(name).settings_type
        known.update(kind.declarations())
        inherited = [p for p in parameters if p in kind.declarations() and (*key, p) not in given]
        given |= {('parameters', parameter): parameters[parameter] for parameter in inherited}
        yield from (_Choice(key, name, settings) for settings in _grid(file, kind, given))
    for parameter in parameters:
        if parameter not in known:
            raise file.unknown(('parameters', parameter), 'setting', parameter, known)


def _grid(file: YamlFile, kind: type[Settings], given: dict[Key, Any]) -> Iterator[dict[str, Any]]:
    """Every combination of the settings, each of which is a value or a list of values."""
    axes: dict[str, list[Any]] = {}
    for key, values in given.items():
        name, values = str(key[-1]), values if isinstance(values, list) else [values]
        if not values:
            raise file.error(key, 'needs at least one value')
        with file.at(*key):
            axes[name] = [typed_setting(kind, name, value) for value in values]
        _check_size(file, key, math.prod(map(len, axes.values())))
    return (dict(zip(axes, values)) for values in product(*axes.values()))


def _distinct(file: YamlFile, choices: Iterator[_Choice]) -> list[_Choice]:
    found: dict[tuple[Any, ...], _Choice] = {}
    for count, choice in enumerate(choices, 1):
        _check_size(file, choice.key, count)
        found.setdefault((choice.name, *sorted(choice.settings.items())), choice)
    return list(found.values())


def _check_size(file: YamlFile, key: Key, cells: int) -> None:
    if cells > limits.SWEEP_CELLS:
        raise file.error(key, f'the sweep is past the limit of {limits.SWEEP_CELLS:,} cells')


def _try_out(file: YamlFile, tasks: Sequence[_Choice], algorithms: Sequence[_Choice]) -> None:
    """Some mistakes, such as an unknown gym:ID or figure, show only in a world that is made."""
    figure = file.data.get('goal', {}).get('figure')
    for task in tasks:
        with file.at(*task.key):
            world = Task(task.name, task.settings).make()
        with closing(world):
            if figure and figure not in (figures := world.figure_names()):
                raise file.unknown(('goal', 'figure'), f'figure of {task.name}', figure, figures)
        for algorithm in algorithms:
            with file.at(*algorithm.key):
                make_learner(algorithm.name, world.schema, **algorithm.settings).close()
