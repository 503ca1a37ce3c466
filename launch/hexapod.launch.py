"""Learn a hexapod task: the simulator, the bridge with the task's robot file, and the learner."""

from launch.actions import GroupAction
from launch_ros.actions import SetRemap

from clrl_ros.nodes.simulation.hexapod_system import (
    HEXAPOD_TASKS,
    SimulatorSettings,
    node_parameters,
    simulation_remappings,
)
from clrl_ros.nodes.startup.launching import describe
from clrl_ros.settings import Declaration

SIMULATOR = {name: SimulatorSettings.declarations()[name] for name in ('speed', 'disabled_leg')}
ARGUMENTS = {
    'task': Declaration(
        HEXAPOD_TASKS[0], f'{" or ".join(HEXAPOD_TASKS)}; the prefix may be left out.'
    ),
    'robot': Declaration('', "A robot file to use in place of the task's."),
    **SIMULATOR,
}


def nodes(system):
    task = 'hexapod_' + (system.arguments['task'] or HEXAPOD_TASKS[0]).removeprefix('hexapod_')
    defaults = node_parameters(task)
    robot = [
        system.node('hexapod_sim', 'seed', *SIMULATOR, defaults=defaults['hexapod_sim']),
        system.node('robot_bridge', 'robot', defaults=defaults['robot_bridge']),
    ]
    file = system.parameter('robot_bridge', 'robot') or defaults['robot_bridge']['robot']
    remappings = [SetRemap(*rule) for rule in simulation_remappings(str(file))]
    return [system.learner(task), GroupAction([*remappings, *robot])]


def generate_launch_description():
    return describe(nodes, ['hexapod_sim', 'robot_bridge'], ARGUMENTS, simulation=True)
