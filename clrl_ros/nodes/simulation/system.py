"""The parameters with which a simulator and the bridge make a simulated robot's task."""

from dataclasses import dataclass
from typing import Any, cast

from clrl_ros.errors import InputError
from clrl_ros.experiments.tasks import task_entry, world_type
from clrl_ros.learning.learner import SEED
from clrl_ros.nodes.startup.settings import PaceSettings
from clrl_ros.robot.file.episode import ServiceCall
from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.robot.sensing.frames import MOVING_TOPICS, STATIC_TOPICS
from clrl_ros.settings import Settings, setting
from clrl_ros.worlds.legged.sensors import BALL_SENSORS, BODY_SENSORS
from clrl_ros.worlds.legged.settings import TRAJECTORY_TOPIC, HexapodSettings, UrdfSettings
from clrl_ros.worlds.rover.sensors import CAMERA_SENSORS, GOAL_SENSORS
from clrl_ros.worlds.rover.settings import RoverSettings
from clrl_ros.worlds.simulated.robot_world import RobotWorld

_SPEED = 'Simulated seconds for each real second; 0 is lock-step, as fast as the learner answers.'
_FASTEST = 20


@dataclass(frozen=True)
class SimulatorSettings(Settings):
    """The parameters of every simulated robot's node."""

    seed: int = setting(0, SEED.description, SEED.low, SEED.high)
    speed: float = setting(1.0, _SPEED, 0, _FASTEST)


@dataclass(frozen=True)
class HexapodNodeSettings(SimulatorSettings, HexapodSettings):
    """The parameters of `hexapod_sim`."""

    balls: bool = setting(True, 'Publish and draw the balls of the chase.')


@dataclass(frozen=True)
class RoverNodeSettings(SimulatorSettings, RoverSettings):
    """The parameters of `rover_sim`."""

    balls: bool = setting(False, 'Chase balls by a camera, in place of goals among pillars.')


@dataclass(frozen=True)
class LeggedNodeSettings(SimulatorSettings, UrdfSettings):
    """The parameters of `legged_sim`."""


@dataclass(frozen=True)
class LockStepSettings(Settings):
    """How fast `clrl run` runs a simulator whose robot file can step it."""

    speed: float = setting(0.0, _SPEED, 0, _FASTEST)


@dataclass(frozen=True)
class FreeRunSettings(Settings):
    """How fast `clrl run` runs the hexapod."""

    speed: float = setting(5.0, _SPEED, 0, _FASTEST)


SIMULATORS: dict[str, type[SimulatorSettings]] = {
    'rover_sim': RoverNodeSettings,
    'legged_sim': LeggedNodeSettings,
    'hexapod_sim': HexapodNodeSettings,
}


def pace_of(task: str) -> type[Settings]:
    """The settings by which `clrl run` paces a task."""
    paces = {'grid_world': PaceSettings, 'hexapod_sim': FreeRunSettings}
    return paces.get(task_entry(task).simulator, LockStepSettings)


def node_parameters(task: str, speed: float = 1.0, robot: str = '') -> dict[str, dict[str, Any]]:
    """Return the parameters by executable. `robot` is a file to use in place of the task's."""
    simulator, world = task_entry(task).simulator, cast(type[RobotWorld], world_type(task))
    file = world.file_of(robot)
    if not speed and not load_robot(file).step:
        raise InputError(f'a speed of 0 needs `step: {{service: step, type: ...}}` in {file}')
    own: dict[str, Any] = {'speed': speed}
    if 'balls' in SIMULATORS[simulator].declarations():
        own['balls'] = world.has_balls
    bridge = {'robot': str(file), 'autostart': True, 'use_sim_time': True, 'lock_step': not speed}
    return {simulator: own, 'robot_bridge': bridge}


def simulation_remappings(robot_file: str) -> list[tuple[str, str]]:
    """Rules for the simulator and its bridge that move all of the robot's names below `sim/`.

    So no command, reading, service or clock of theirs reaches a real robot, whatever carries ROS.
    """
    robot = load_robot(robot_file)
    names = ['/clock', 'reset', 'step', 'new_goal', *STATIC_TOPICS, *MOVING_TOPICS]
    names += [*BODY_SENSORS, *BALL_SENSORS, *GOAL_SENSORS, *CAMERA_SENSORS]
    names += ['cmd_vel', 'joint_trajectory', TRAJECTORY_TOPIC]
    names += robot.topics.keys() - {robot.emergency_stop, *robot.teacher_topics}
    services = [*robot.episode.resets.values(), robot.step]
    names += [service.name for service in services if isinstance(service, ServiceCall)]
    return [(name, f'sim/{name.lstrip("~/")}') for name in dict.fromkeys(names)]
