"""Learn on the robot that a robot file describes: the bridge and the learner."""

from pathlib import Path

from clrl_ros.errors import InputError
from clrl_ros.nodes.startup.launching import describe
from clrl_ros.nodes.startup.settings import BridgeSettings, StartSettings

BRIDGE = BridgeSettings.declarations() | StartSettings.declarations()


def nodes(system):
    robot = system.parameter('robot_bridge', 'robot')
    if not robot:
        raise InputError('give the robot file, as in robot:=my_robot.yaml')
    # A new bridge would not know that the last one was deactivated, so a person restarts it.
    bridge = system.node('robot_bridge', *BRIDGE, defaults=system.bridge_defaults(), respawn=False)
    return [system.learner(Path(str(robot)).stem), bridge]


def generate_launch_description():
    return describe(nodes, ['robot_bridge'], BRIDGE, simulation=False)
