"""The hexapod's tasks under `clrl run`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from clrl_ros.nodes.hexapod_sim import HexapodSim
from clrl_ros.nodes.robot_bridge import RobotBridge
from clrl_ros.nodes.scenes.remote_control import RemoteControl
from clrl_ros.nodes.scenes.scene import Scene
from clrl_ros.nodes.simulation.hexapod_system import SPEED, node_parameters, simulation_remappings
from clrl_ros.nodes.startup.environment import remapping_rules
from clrl_ros.nodes.startup.parameters import overrides
from clrl_ros.nodes.startup.process import Process
from clrl_ros.settings import Settings, setting
from clrl_ros.worlds.legged import sketch


@dataclass(frozen=True)
class SpeedSettings(Settings):
    """How fast the simulator runs."""

    speed: float = setting(5.0, SPEED.description, SPEED.low, SPEED.high)


class HexapodScene(Scene):
    """The simulator, and the bridge with the task's robot file."""

    steps = 600
    evaluation_episodes = 5
    pace_type = SpeedSettings

    def start(self, process: Process, seed: int, pace: Mapping[str, Any]) -> None:
        """Add the nodes to the process."""
        parameters = node_parameters(self.task.name)
        rules = simulation_remappings(parameters['robot_bridge']['robot'])
        remapping = ['--ros-args', *remapping_rules(rules)]
        own = {'seed': seed, **SpeedSettings(**pace).as_dict(), **self.task.settings}
        given = overrides(**parameters['hexapod_sim'], **own)
        self._simulator = HexapodSim(parameter_overrides=given, cli_args=remapping)
        process.add(self._simulator)
        self._control = RemoteControl()
        process.add(self._control)
        given = overrides(**parameters['robot_bridge'])
        process.add(RobotBridge(parameter_overrides=given, cli_args=remapping))

    def render(self) -> str:
        """Draw the legs for the gait, and the arena for the chase."""
        draw = sketch.legs if self.task.name == 'hexapod_gait' else sketch.arena
        return f'{draw(self._simulator.simulation)}\n{self._control.render()}'
