"""The `legged_sim` node: the Unitree Go2, or any URDF, on the topics of a real robot."""

import sys
from typing import Any

import numpy as np
from visualization_msgs.msg import Marker

from clrl_ros.nodes.simulation.robot_markers import legged_markers
from clrl_ros.nodes.simulation.simulator_node import SimulatorNode
from clrl_ros.nodes.startup.process import run_node
from clrl_ros.worlds.simulated.simulator import RobotSimulator


class LeggedSim(SimulatorNode):
    """It takes trajectories as joint_trajectory_controller does."""

    def __init__(self, **options: Any) -> None:
        super().__init__('legged_sim', **options)

    def _make_simulator(self, random: np.random.Generator) -> RobotSimulator:
        from clrl_ros.worlds.legged.simulation import LeggedSimulation

        return LeggedSimulation.from_urdf(random, self.settings)

    def _drawing(self) -> list[Marker]:
        return legged_markers(self.simulation)


def main() -> int:
    """Run the node."""
    return run_node(LeggedSim, simulation=True)


if __name__ == '__main__':
    sys.exit(main())
