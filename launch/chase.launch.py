"""Learn the ball chase: the grid world and the learner."""

from clrl_ros.nodes.startup.launching import describe
from clrl_ros.nodes.startup.settings import PaceSettings
from clrl_ros.worlds.chase import ChaseSettings

WORLD = PaceSettings.declarations() | ChaseSettings.declarations()


def nodes(system):
    return [system.learner('chase'), system.node('grid_world', 'seed', *WORLD)]


def generate_launch_description():
    return describe(nodes, ['grid_world'], WORLD, simulation=True)
