"""The registry of tasks, and making their worlds by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from clrl_ros.errors import unknown
from clrl_ros.learning.checkpoint import Checkpoint
from clrl_ros.settings import Settings, Value
from clrl_ros.worlds.world import World
from clrl_ros.yaml_file import TRUTH_WORDS, read_yaml


class TaskEntry(NamedTuple):
    """A task's `World` subclass, as `module:name`, and the node that serves it on topics."""

    world: str
    simulator: str = 'grid_world'


TASKS = {
    'chase': TaskEntry('clrl_ros.worlds.chase:Chase'),
    'tic_tac_toe': TaskEntry('clrl_ros.worlds.tic_tac_toe.world:TicTacToe'),
    'rover_goal': TaskEntry('clrl_ros.worlds.rover.tasks:RoverGoal', 'rover_sim'),
    'rover_ball': TaskEntry('clrl_ros.worlds.rover.tasks:RoverBall', 'rover_sim'),
    'go2_gait': TaskEntry('clrl_ros.worlds.legged.urdf_tasks:Go2Gait', 'legged_sim'),
    'urdf_gait': TaskEntry('clrl_ros.worlds.legged.urdf_tasks:UrdfGait', 'legged_sim'),
    'hexapod_gait': TaskEntry('clrl_ros.worlds.legged.hexapod_tasks:HexapodGait', 'hexapod_sim'),
    'hexapod_chase': TaskEntry('clrl_ros.worlds.legged.hexapod_tasks:HexapodChase', 'hexapod_sim'),
    'gym:ID': TaskEntry('clrl_ros.worlds.gym_task:GymTask'),
}


def task_entry(task: str) -> TaskEntry:
    """Look a task up by its name."""
    name = 'gym:ID' if task.startswith('gym:') else task
    if name not in TASKS:
        raise unknown('task', task, TASKS)
    return TASKS[name]


def tasks_of(simulator: str) -> list[str]:
    """The names of the tasks that a node serves."""
    return [name for name, entry in TASKS.items() if entry.simulator == simulator]


def world_type(task: str) -> type[World]:
    """The class of a task, imported on demand."""
    kind: type[World] = resolve_name(task_entry(task).world)
    return kind


def make_world(task: str, seed: int = 0, **settings: Any) -> World:
    """Make the world of a task."""
    kind = world_type(task)
    return kind(kind.settings_type.build(settings, task), seed, *task.split(':', 1)[1:])


@dataclass(frozen=True)
class Task:
    """The name of a task, with the settings that its user gave."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    def make(self, seed: int = 0) -> World:
        """Make its world."""
        return make_world(self.name, seed, **self.settings)

    def for_checkpoint(self, path: Path | None) -> 'Task':
        """With the settings that a checkpoint needs, if it exists, unless the user gave others."""
        if path is None or not path.exists():
            return self
        needed = world_type(self.name).settings_for(Checkpoint.read(path).schema(path))
        return Task(self.name, {**needed, **self.settings})


def is_robot_file(name: str) -> bool:
    """Whether a TASK on the command line is a YAML file that names no simulated task."""
    return _is_yaml(name) and 'task' not in read_yaml(name, {'type': 'object'}).data


def _is_yaml(name: str) -> bool:
    return name.lower().endswith(('.yaml', '.yml'))


def find_task(name: str, folder: Path = Path()) -> Task:
    """The task of a name, or of a YAML file that holds `task` and that task's settings."""
    if not _is_yaml(name):
        world_type(name)
        return Task(name)
    file = read_yaml(folder / Path(name).expanduser(), {'type': 'object'})
    if 'features' in file.data:
        uses = '`clrl train --bag DIR`, a simulated task and `--robot`, or a robot and `clrl run`'
        raise file.error((), f'a robot file needs {uses}')
    file.validate({'required': ['task'], 'properties': {'task': {'type': 'string'}}})
    name = file.data.pop('task')
    with file.at('task'):
        kind = world_type(name).settings_type
    settings = {}
    for key, value in file.data.items():
        with file.at(key):
            settings[key] = typed_setting(kind, key, value)
    return Task(name, settings)


def typed_setting(kind: type[Settings], name: str, value: Any) -> Value:
    """Check one setting from a file or a flag, where words such as `yes` stand for true."""
    declarations = kind.declarations()
    if name not in declarations:
        raise unknown('setting', name, declarations)
    if isinstance(declarations[name].default, bool):
        value = TRUTH_WORDS.get(str(value).lower(), value)
    return declarations[name].check(name, value)
