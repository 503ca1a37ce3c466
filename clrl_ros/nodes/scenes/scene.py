"""What `clrl run` puts beside the learner: the nodes that stand for a task."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

from clrl_ros.experiments.tasks import Task, find_task, is_robot_file, task_entry, world_type
from clrl_ros.nodes.grid_world import GridWorld
from clrl_ros.nodes.simulation.system import pace_of
from clrl_ros.nodes.startup.parameters import overrides
from clrl_ros.nodes.startup.process import Process
from clrl_ros.robot.file.robot_file import Robot
from clrl_ros.settings import Settings


@dataclass
class Scene:
    """A simulated task, served by `grid_world`."""

    task: Task
    is_frozen: bool = False
    simulation: ClassVar[bool] = True

    @property
    def steps(self) -> int:
        """How long to run by default; 0 is until a signal."""
        return 10_000

    @property
    def pace_type(self) -> type[Settings]:
        """Settings of the nodes, besides those of the task. Both are flags."""
        return pace_of(self.task.name)

    @property
    def settings_type(self) -> type[Settings]:
        """The settings of the task."""
        return world_type(self.task.name).settings_type

    @property
    def evaluation_episodes(self) -> int:
        """For the closing comparison with the scripted policies; 0 for none."""
        kind = world_type(self.task.name)
        return kind.evaluation_episodes if kind.is_simulated else 0

    @property
    def robot(self) -> Robot | None:
        """The robot file that the bridge runs, if there is a bridge."""
        return None

    def start(self, process: Process, seed: int, pace: Mapping[str, Any]) -> None:
        """Add the nodes to the process."""
        given = overrides(task=self.task.name, seed=seed, **pace, **self.task.settings)
        self._node = GridWorld(parameter_overrides=given, context=process.context)
        process.add(self._node)

    def render(self) -> str:
        """Draw the present state as plain text."""
        return self._node.world.render()

    def status(self) -> str:
        """Say what the nodes are doing, if that is worth a line."""
        return ''


def find_scene(name: str) -> Scene:
    """The scene of a TASK on the command line."""
    if is_robot_file(name):
        kind = resolve_name('clrl_ros.nodes.scenes.robot:RobotScene')
        robot: Scene = kind(Path(name).expanduser())
        return robot
    task = find_task(name)
    if task_entry(task.name).simulator == 'grid_world':
        return Scene(task)
    scene: Scene = resolve_name('clrl_ros.nodes.scenes.simulated_robot:SimulatedRobotScene')(task)
    return scene
