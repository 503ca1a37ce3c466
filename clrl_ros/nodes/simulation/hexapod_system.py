"""The parameters with which the simulator and the bridge make a hexapod task."""

from dataclasses import dataclass
from typing import Any

from clrl_ros.errors import unknown
from clrl_ros.experiments.tasks import tasks_of
from clrl_ros.learning.learner import SEED
from clrl_ros.settings import Declaration, setting
from clrl_ros.share import config_file
from clrl_ros.worlds.legged.settings import HexapodSettings

SPEED = Declaration(1.0, 'Simulated seconds for each real second.', 0.1, 20)
HEXAPOD_TASKS = tasks_of('hexapod_sim')


@dataclass(frozen=True)
class SimulatorSettings(HexapodSettings):
    """The parameters of `hexapod_sim`."""

    seed: int = setting(0, SEED.description, SEED.low, SEED.high)
    speed: float = setting(1.0, SPEED.description, SPEED.low, SPEED.high)
    balls: bool = setting(True, 'Publish and draw the balls of the chase.')


def node_parameters(task: str) -> dict[str, dict[str, Any]]:
    """Return the parameters by executable."""
    if task not in HEXAPOD_TASKS:
        raise unknown('task', task, HEXAPOD_TASKS)
    robot = str(config_file(f'{task}.yaml'))
    return {
        'hexapod_sim': {'balls': task == 'hexapod_chase'},
        'robot_bridge': {'robot': robot, 'autostart': True, 'use_sim_time': True},
    }


def simulation_remappings(robot_file: str) -> list[tuple[str, str]]:
    """Rules for the simulator and its bridge that move all of the robot's names below `sim/`.

    So no command, reading, reset or clock of theirs reaches a real robot, whatever carries ROS.
    """
    # Only a running simulation needs these, and MuJoCo with them.
    from clrl_ros.robot.file.robot_file import ResetService, load_robot
    from clrl_ros.robot.sensing.frames import MOVING_TOPICS, STATIC_TOPICS
    from clrl_ros.worlds.legged.sensors import SENSORS
    from clrl_ros.worlds.legged.simulation import COMMAND_TOPICS

    robot = load_robot(robot_file)
    names = ['/clock', 'reset', *STATIC_TOPICS, *MOVING_TOPICS, *COMMAND_TOPICS, *SENSORS]
    names += robot.topics.keys() - {robot.emergency_stop}
    if isinstance(robot.episode.reset, ResetService):
        names.append(robot.episode.reset.name)
    return [(name, f'sim/{name.lstrip("~/")}') for name in dict.fromkeys(names)]
