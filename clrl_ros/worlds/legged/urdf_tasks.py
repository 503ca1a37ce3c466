"""Learning to walk, for the Unitree Go2 or a URDF of the user's, without ROS."""

import numpy as np

from clrl_ros.protocol.transition import Bits, Sensed
from clrl_ros.worlds.legged.settings import UrdfTaskSettings
from clrl_ros.worlds.simulated.robot_world import RobotWorld
from clrl_ros.worlds.simulated.simulator import RobotSimulator
from clrl_ros.worlds.world import Policy

_TROT = ('FL=swing,FR=push,RL=push,RR=swing', 'FL=push,FR=swing,RL=swing,RR=push')


class UrdfGait(RobotWorld):
    """Whatever a user's robot file asks of their robot."""

    settings_type = UrdfTaskSettings
    training_steps = 1_500
    evaluation_episodes = 10

    def evaluate(self, policy: Policy, episodes: int | None = None) -> dict[str, float]:
        """Add the share of episodes that end in `failure`, and the `speed` (m/s).

        That is the way along the body's heading over a whole episode's time, so a fall lowers it.
        """
        return self._from_the_same_starts(episodes, lambda: self._walk(policy))

    def _make_simulator(self, random: np.random.Generator) -> RobotSimulator:
        from clrl_ros.worlds.legged.simulation import LeggedSimulation

        return LeggedSimulation.from_urdf(random, self.settings)

    def _walk(self, policy: Policy) -> dict[str, float]:
        steps, total, last = self.play(policy)
        speed = self.simulation.odometer / (self.longest_play * self.robot.period)
        has_failed = last.result == 'failure'
        return {'mean_steps': steps, 'mean_return': total, 'speed': speed, 'failure': has_failed}


class Go2Gait(UrdfGait):
    """In each step, every leg either swings forward or pushes back."""

    robot_file = 'go2_gait.yaml'
    _trot_steps = 0

    def references(self) -> dict[str, Policy]:
        """Random actions, and a trot if the robot file has its actions."""
        has_trot = set(_TROT) <= set(self.schema.actions)
        return {**super().references(), **({'trot': self._trot} if has_trot else {})}

    def evaluate(self, policy: Policy, episodes: int | None = None) -> dict[str, float]:
        """Add the `trot_speed`, and `gait_score`: the share of that which the policy reaches."""
        if 'trot' not in self.references():
            return super().evaluate(policy, episodes)
        figures = self._from_the_same_starts(
            episodes,
            lambda: self._walk(policy),
            lambda: {'trot_speed': self._walk(self._trot)['speed']},
        )
        return {**figures, 'gait_score': figures['speed'] / figures['trot_speed']}

    def _trot(self, features: Sensed, legal: Bits | None) -> int:
        self._trot_steps += 1
        return self.schema.action_index[_TROT[self._trot_steps % 2]]
