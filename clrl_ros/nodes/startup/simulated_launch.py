"""The launch of a simulated robot's task: the simulator, the bridge and the learner."""

from typing import Any

from launch import LaunchDescription
from launch.actions import GroupAction
from launch_ros.actions import SetRemap

from clrl_ros.errors import unknown
from clrl_ros.experiments.tasks import tasks_of
from clrl_ros.nodes.simulation.system import SIMULATORS, node_parameters, simulation_remappings
from clrl_ros.nodes.startup.launching import System, describe
from clrl_ros.settings import Declaration
from clrl_ros.worlds.simulated.settings import RobotFileSettings


def describe_simulated(simulator: str) -> LaunchDescription:
    """Describe the launch of any task of a simulator's node."""
    tasks, declared = tasks_of(simulator), SIMULATORS[simulator].declarations()
    own = {name: declared[name] for name in declared if name not in ('seed', 'balls')}
    prefix = simulator.removesuffix('sim')

    def nodes(system: System) -> list[Any]:
        given = system.arguments['task'] or tasks[0]
        task = next((task for task in tasks if task in (given, prefix + given)), None)
        if task is None:
            raise unknown('task', given, tasks)
        speed, file = (
            system.parameter(simulator, 'speed'),
            system.parameter('robot_bridge', 'robot'),
        )
        speed = declared['speed'].check(
            'speed', declared['speed'].default if speed is None else speed
        )
        defaults = node_parameters(task, float(speed), str(file or ''))
        defaults['robot_bridge'] |= system.bridge_defaults()
        robot = [
            system.node(simulator, 'seed', *own, defaults=defaults[simulator]),
            system.node('robot_bridge', 'robot', defaults=defaults['robot_bridge']),
        ]
        rules = simulation_remappings(defaults['robot_bridge']['robot'])
        return [system.learner(task), GroupAction([*(SetRemap(*rule) for rule in rules), *robot])]

    arguments = {
        'task': Declaration(tasks[0], f'{" or ".join(tasks)}.'),
        **RobotFileSettings.declarations(),
        **own,
    }
    return describe(nodes, [simulator, 'robot_bridge'], arguments, simulation=True)
