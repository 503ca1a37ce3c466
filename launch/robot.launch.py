"""Learn on the robot that a robot file describes: the bridge and the learner."""

from pathlib import Path

from clrl_ros.errors import InputError
from clrl_ros.nodes.robot_bridge import BridgeSettings, StartSettings
from clrl_ros.nodes.startup.launching import describe

BRIDGE = BridgeSettings.declarations() | StartSettings.declarations()


def nodes(system):
    if not system.arguments['robot'] and not system.arguments['params_file']:
        raise InputError('give the robot file, as in robot:=my_robot.yaml')
    # A new bridge would not know that the last one was deactivated, so a person restarts it.
    bridge = system.node('robot_bridge', *BRIDGE, respawn=False)
    return [system.learner(Path(system.arguments['robot']).stem or 'robot'), bridge]


def generate_launch_description():
    return describe(nodes, BRIDGE, simulation=False)
