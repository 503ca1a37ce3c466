"""The parameters with which the simulator and the bridge make a hexapod task."""

from dataclasses import dataclass
from typing import Any

from clrl_ros.errors import unknown
from clrl_ros.learning.learner import SEED
from clrl_ros.settings import setting
from clrl_ros.share import config_file
from clrl_ros.worlds.hexapod.settings import HexapodSettings

TASKS = ('hexapod_gait', 'hexapod_chase')


@dataclass(frozen=True)
class SimulatorSettings(HexapodSettings):
    """The parameters of `hexapod_sim`."""

    seed: int = setting(0, SEED.description, SEED.low, SEED.high)
    speed: float = setting(1.0, 'Simulated seconds for each real second.', 0.1, 20)
    balls: bool = setting(True, 'Publish and draw the balls of the chase.')


def node_parameters(task: str) -> dict[str, dict[str, Any]]:
    """Return the parameters by executable. `gait` and `chase` name the tasks too."""
    name = 'hexapod_' + task.removeprefix('hexapod_')
    if name not in TASKS:
        raise unknown('task', task, TASKS)
    robot = str(config_file(f'{name}.yaml'))
    return {
        'hexapod_sim': {'balls': name == 'hexapod_chase'},
        'robot_bridge': {'robot': robot, 'autostart': True, 'use_sim_time': True},
    }
