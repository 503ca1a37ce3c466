"""The hexapod's tasks without ROS."""

import numpy as np

from clrl_ros.protocol.names import action_of
from clrl_ros.protocol.transition import Bits
from clrl_ros.worlds.legged.anatomy import LEGS, TRIPOD
from clrl_ros.worlds.legged.settings import HexapodTaskSettings
from clrl_ros.worlds.simulated.robot_world import RobotWorld
from clrl_ros.worlds.simulated.simulator import RobotSimulator
from clrl_ros.worlds.world import Policy


class HexapodWorld(RobotWorld):
    """A task of the hexapod."""

    settings_type = HexapodTaskSettings

    def _make_simulator(self, random: np.random.Generator) -> RobotSimulator:
        from clrl_ros.worlds.legged.hexapod import HexapodSimulation

        return HexapodSimulation(random, self.settings.disabled_leg, self.has_balls)


class HexapodGait(HexapodWorld):
    """Learn to walk. The reward follows the body's heading, but `speed` is along x alone."""

    robot_file = 'hexapod_gait.yaml'
    evaluation_episodes = 10

    def references(self) -> dict[str, Policy]:
        """Random actions, and the alternating tripod."""
        return {**super().references(), 'tripod': self._tripod}

    def evaluate(self, policy: Policy, episodes: int | None = None) -> dict[str, float]:
        """Add `speed` and `tripod_speed` along x (m/s), `falls` an episode, and `gait_score`.

        The score is the share of the tripod's speed, or 0 if the robot fell.
        """
        figures = self._from_the_same_starts(
            episodes,
            lambda: self._walk(policy),
            lambda: {'tripod_speed': self._walk(self._tripod)['speed']},
        )
        walks = not figures['falls'] and figures['tripod_speed'] > 0
        return {**figures, 'gait_score': figures['speed'] / figures['tripod_speed'] if walks else 0}

    def _walk(self, policy: Policy) -> dict[str, float]:
        steps, total, _ = self.play(policy)
        speed = self.simulation.physics.position[0] / (steps * self.robot.period)
        falls = self.simulation.falls
        return {'mean_steps': steps, 'mean_return': total, 'speed': speed, 'falls': falls}

    def _tripod(self, features: Bits, legal: Bits | None) -> int:
        hips = self.simulation.physics.angles[::3]
        swinging = TRIPOD if hips[TRIPOD].sum() < hips[~TRIPOD].sum() else ~TRIPOD
        parts = [f'{leg}={"swing" if swings else "push"}' for leg, swings in zip(LEGS, swinging)]
        return self.schema.action_index[action_of(parts)]


class HexapodChase(HexapodWorld):
    """Catch three balls in order."""

    robot_file = 'hexapod_chase.yaml'
    has_balls = True
    evaluation_episodes = 50

    def evaluate(self, policy: Policy, episodes: int | None = None) -> dict[str, float]:
        """Add the share of chases `completed`, their `seconds`, and the `scripted_seconds`."""
        return self._from_the_same_starts(episodes, lambda: self._chase(policy), self._script)

    def _chase(self, policy: Policy) -> dict[str, float]:
        steps, total, last = self.play(policy)
        return {
            'mean_steps': steps,
            'mean_return': total,
            'completed': last.terminated,
            'seconds': steps * self.robot.period,
        }

    def _script(self) -> dict[str, float]:
        """Head straight for the target at top speed, in any direction, at the sensors' rate."""
        from clrl_ros.worlds.legged.walking import TOP_SPEED

        self.reset()
        simulation, physics = self.simulation, self.simulation.physics
        balls, started = simulation.balls, simulation.time
        allowed = self.longest_play * self.robot.period
        while not balls.all_caught and simulation.time - started < allowed:
            x, y = balls.seen_from(physics.position[:2], physics.yaw)[balls.stage - 1]
            bearing = np.arctan2(y, x)
            simulation.walk(TOP_SPEED * np.cos(bearing), TOP_SPEED * np.sin(bearing), 0.0)
            simulation.advance()
        return {'scripted_seconds': simulation.time - started}
