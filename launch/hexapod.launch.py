"""Learn a hexapod task: the simulator, the bridge with the task's robot file, and the learner."""

from launch.actions import GroupAction
from launch_ros.actions import SetRemap

from clrl_ros.nodes.hexapod_system import TASKS, SimulatorSettings, node_parameters
from clrl_ros.nodes.launching import with_learner
from clrl_ros.settings import Declaration

SIMULATOR = {name: SimulatorSettings.declarations()[name] for name in ('speed', 'disabled_leg')}
ARGUMENTS = {
    'task': Declaration(TASKS[0], f'One of: {", ".join(TASKS)}.'),
    'robot': Declaration('', "A robot file to use in place of the task's."),
    **SIMULATOR,
}


def robot_nodes(system):
    defaults = node_parameters(system.arguments['task'] or TASKS[0])
    nodes = [
        system.node('hexapod_sim', 'seed', *SIMULATOR, defaults=defaults['hexapod_sim']),
        system.node('robot_bridge', 'robot', defaults=defaults['robot_bridge']),
    ]
    # In a namespace the clock moves there too, so that several simulations can run at once.
    return [GroupAction([SetRemap('/clock', 'clock'), *nodes])]


def generate_launch_description():
    return with_learner(robot_nodes, ARGUMENTS, simulation=True)
