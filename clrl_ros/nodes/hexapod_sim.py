"""The `hexapod_sim` node: the simulated hexapod, on the topics of a real robot."""

import sys
from typing import Any

import numpy as np
from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter
from visualization_msgs.msg import Marker

from clrl_ros.errors import InputError
from clrl_ros.nodes.simulation.robot_markers import ball_markers, legged_markers
from clrl_ros.nodes.simulation.simulator_node import SimulatorNode
from clrl_ros.nodes.startup.process import run_node
from clrl_ros.nodes.topics.diagnostics import State
from clrl_ros.worlds.legged.anatomy import BODY_SIZE
from clrl_ros.worlds.legged.settings import HexapodSettings
from clrl_ros.worlds.simulated.simulator import RobotSimulator


class HexapodSim(SimulatorNode):
    """A leg can lose its power while it runs."""

    def __init__(self, **options: Any) -> None:
        super().__init__('hexapod_sim', ['disabled_leg'], **options)
        self.add_on_set_parameters_callback(self._change_leg)

    def _make_simulator(self, random: np.random.Generator) -> RobotSimulator:
        from clrl_ros.worlds.legged.hexapod import HexapodSimulation

        return HexapodSimulation(random, self.settings.disabled_leg, self.settings.balls)

    def _drawing(self) -> list[Marker]:
        balls = ball_markers(self.simulation.balls) if self.settings.balls else []
        return legged_markers(self.simulation, BODY_SIZE) + balls

    def _change_leg(self, parameters: list[Parameter]) -> SetParametersResult:
        for parameter in parameters:
            if parameter.name == 'disabled_leg':
                try:
                    self.simulation.physics.disable(HexapodSettings(parameter.value).disabled_leg)
                except InputError as error:
                    return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _state(self) -> State:
        level, summary, figures = super()._state()
        return level, summary, {**figures, 'disabled_leg': self.get_parameter('disabled_leg').value}


def main() -> int:
    """Run the node."""
    return run_node(HexapodSim, simulation=True)


if __name__ == '__main__':
    sys.exit(main())
