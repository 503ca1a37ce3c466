"""What `clrl run` puts beside the learner: the nodes that stand for a task."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, ClassVar

from clrl_ros.experiments.tasks import Task, find_task, task_entry, world_type
from clrl_ros.nodes.grid_world import GridWorld
from clrl_ros.nodes.startup.parameters import overrides
from clrl_ros.nodes.startup.process import Process
from clrl_ros.nodes.startup.settings import PaceSettings
from clrl_ros.settings import Settings
from clrl_ros.yaml_file import read_yaml

_SCENES = {
    'grid_world': f'{__name__}:Scene',
    'hexapod_sim': 'clrl_ros.nodes.scenes.hexapod:HexapodScene',
}
"""The scene of each simulator, imported on demand."""


@dataclass
class Scene:
    """A simulated task, served by `grid_world`."""

    task: Task
    simulation: ClassVar[bool] = True
    steps: ClassVar[int] = 10_000
    """How long to run by default; 0 is until a signal."""
    evaluation_episodes: ClassVar[int | None] = None
    """For the closing comparison with the scripted policies: None for the task's, 0 for none."""
    pace_type: ClassVar[type[Settings]] = PaceSettings
    """Settings of the nodes, besides those of the task. Both are flags."""

    @property
    def settings_type(self) -> type[Settings]:
        """The settings of the task."""
        return world_type(self.task.name).settings_type

    def start(self, process: Process, seed: int, pace: Mapping[str, Any]) -> None:
        """Add the nodes to the process."""
        given = overrides(task=self.task.name, seed=seed, **pace, **self.task.settings)
        self._node = GridWorld(parameter_overrides=given)
        process.add(self._node)

    def render(self) -> str:
        """Draw the present state as plain text."""
        return self._node.world.render()


def find_scene(name: str) -> Scene:
    """The scene of a TASK on the command line."""
    if name.lower().endswith(('.yaml', '.yml')):
        file = read_yaml(name, {'type': 'object'})
        if 'task' not in file.data:
            robot: Scene = resolve_name('clrl_ros.nodes.scenes.robot:RobotScene')(file.path)
            return robot
    task = find_task(name)
    kind: type[Scene] = resolve_name(_SCENES[task_entry(task.name).simulator])
    return kind(task)
