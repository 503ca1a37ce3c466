"""The `rover_sim` node: the simulated rover, on the topics of a real robot."""

import sys
from typing import Any

import numpy as np
from visualization_msgs.msg import Marker

from clrl_ros.nodes.simulation.robot_markers import rover_markers
from clrl_ros.nodes.simulation.simulator_node import SimulatorNode
from clrl_ros.nodes.startup.process import run_node
from clrl_ros.worlds.rover.simulation import RoverSimulation
from clrl_ros.worlds.simulated.simulator import RobotSimulator


class RoverSim(SimulatorNode):
    """It takes `cmd_vel`."""

    def __init__(self, **options: Any) -> None:
        super().__init__('rover_sim', **options)

    def _make_simulator(self, random: np.random.Generator) -> RobotSimulator:
        return RoverSimulation(random, self.settings, self.settings.balls)

    def _drawing(self) -> list[Marker]:
        return rover_markers(self.simulation)


def main() -> int:
    """Run the node."""
    return run_node(RoverSim, simulation=True)


if __name__ == '__main__':
    sys.exit(main())
