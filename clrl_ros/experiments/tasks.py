"""Making worlds by the name of their task."""

from pkgutil import resolve_name
from typing import Any

from clrl_ros.errors import unknown
from clrl_ros.worlds.world import World

TASKS = {
    'chase': 'clrl_ros.worlds.chase:Chase',
    'tic_tac_toe': 'clrl_ros.worlds.tic_tac_toe.world:TicTacToe',
    'hexapod_gait': 'clrl_ros.experiments.hexapod_tasks:HexapodGait',
    'hexapod_chase': 'clrl_ros.experiments.hexapod_tasks:HexapodChase',
    'gym:ID': 'clrl_ros.worlds.gym_task:GymTask',
}


def world_type(task: str) -> type[World]:
    """The class of a task, imported on demand."""
    name = 'gym:ID' if task.startswith('gym:') else task
    if name not in TASKS:
        raise unknown('task', task, TASKS)
    kind: type[World] = resolve_name(TASKS[name])
    return kind


def make_world(task: str, seed: int = 0, **settings: Any) -> World:
    """Make the world of a task."""
    kind = world_type(task)
    return kind(kind.settings_type.build(settings, task), seed, *task.split(':', 1)[1:])
