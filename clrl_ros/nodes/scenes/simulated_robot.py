"""A simulated robot's task under `clrl run`."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from clrl_ros.experiments.tasks import task_entry, world_type
from clrl_ros.nodes.scenes.remote_control import RemoteControl
from clrl_ros.nodes.scenes.scene import Scene
from clrl_ros.nodes.simulation.system import node_parameters, simulation_remappings
from clrl_ros.nodes.startup.environment import discovery_range, remapping_rules, simulation_range
from clrl_ros.nodes.startup.parameters import overrides
from clrl_ros.nodes.startup.process import Process
from clrl_ros.robot.file.robot_file import Robot, load_robot

_NODES = {'hexapod_sim': 'HexapodSim', 'legged_sim': 'LeggedSim', 'rover_sim': 'RoverSim'}
_HEXAPOD_STEPS, _HEXAPOD_EPISODES = 600, 5
_MOST_EPISODES = 20


class SimulatedRobotScene(Scene):
    """The simulator, and the bridge with the task's robot file."""

    @property
    def steps(self) -> int:
        """What the task needs."""
        return _HEXAPOD_STEPS if self._is_hexapod else world_type(self.task.name).training_steps

    @property
    def evaluation_episodes(self) -> int:
        """Few, since a robot's episodes are slow."""
        return (
            _HEXAPOD_EPISODES
            if self._is_hexapod
            else min(super().evaluation_episodes, _MOST_EPISODES)
        )

    @property
    def robot(self) -> Robot:
        """The task's file, or the user's."""
        parameters = node_parameters(self.task.name, robot=self.task.settings.get('robot', ''))
        return load_robot(parameters['robot_bridge']['robot'])

    @property
    def _is_hexapod(self) -> bool:
        return task_entry(self.task.name).simulator == 'hexapod_sim'

    def start(self, process: Process, seed: int, pace: Mapping[str, Any]) -> None:
        """Add the simulator to the process, and start the bridge."""
        name, settings = task_entry(self.task.name).simulator, dict(self.task.settings)
        speed = self.pace_type.build(pace).as_dict()['speed']
        parameters = node_parameters(self.task.name, float(speed), settings.pop('robot', ''))
        rules = remapping_rules(simulation_remappings(parameters['robot_bridge']['robot']))
        self._simulator = resolve_name(f'clrl_ros.nodes.{name}:{_NODES[name]}')(
            parameter_overrides=overrides(**parameters[name], **settings, seed=seed),
            cli_args=['--ros-args', *rules],
            context=process.context,
        )
        process.add(self._simulator)
        parameters['robot_bridge']['use_baseline'] = not self.is_frozen
        with discovery_range(simulation_range()):
            self._control = RemoteControl(process, parameters['robot_bridge'], rules)
        process.add(self._control)

    def render(self) -> str:
        """Draw the robot."""
        return str(self._simulator.simulation.render())

    def status(self) -> str:
        """Say what the bridge is doing."""
        return self._control.render()
