"""The rover's tasks without ROS."""

import math

import numpy as np

from clrl_ros.protocol.transition import RESULTS, Bits, Floats, Sensed
from clrl_ros.worlds.rover.settings import RoverTaskSettings
from clrl_ros.worlds.rover.simulation import RoverSimulation
from clrl_ros.worlds.simulated.robot_world import RobotWorld
from clrl_ros.worlds.world import Policy

_HORIZON = 0.6  # s for which the script imagines each action to go on
_WANTED_CLEARANCE = 0.35  # m


class RoverGoal(RobotWorld):
    """Drive to one goal after another, among pillars."""

    settings_type = RoverTaskSettings
    robot_file = 'rover_goal.yaml'
    training_steps = 3_600
    evaluation_episodes = 50

    def references(self) -> dict[str, Policy]:
        """Random actions, and a driver that knows where everything is."""
        return {**super().references(), 'scripted': self._scripted}

    def evaluate(self, policy: Policy, episodes: int | None = None) -> dict[str, float]:
        """Add the shares of episodes that end in `success` and in `failure`, which is a crash."""

        def drive() -> dict[str, float]:
            steps, total, last = self.play(policy)
            results = {name: last.result == name for name in RESULTS}
            return {'mean_steps': steps, 'mean_return': total, **results}

        return self._from_the_same_starts(episodes, drive)

    def _make_simulator(self, random: np.random.Generator) -> RoverSimulation:
        return RoverSimulation(random, self.settings, self.has_balls)

    def _target(self) -> Floats:
        return np.asarray(self.simulation.goal)

    def _scripted(self, features: Sensed, legal: Bits | None) -> int:
        """Take the legal action that would leave the robot near the target, and clear of all."""
        rover, target = self.simulation, self._target()

        def cost(action: int) -> float:
            twist = self.robot.actions.commands[action][0].message.get('twist', {})
            speed, turn = twist.get('linear', {}).get('x', 0), twist.get('angular', {}).get('z', 0)
            heading = rover.yaw + turn * _HORIZON / 2
            ahead = np.array([math.cos(heading), math.sin(heading)])
            place = rover.position + speed * _HORIZON * ahead
            east, north = target - place
            error = math.remainder(math.atan2(north, east) - heading, math.tau)
            crowding = max(0, _WANTED_CLEARANCE - rover.room.clearance(place + 0.15 * ahead))
            return math.hypot(east, north) + 0.1 * abs(error) + 3 * crowding

        return min(
            (a for a in range(len(self.schema.actions)) if legal is None or legal[a]), key=cost
        )


class RoverBall(RoverGoal):
    """Catch the red, the green and the blue ball in that order, by a camera."""

    robot_file = 'rover_ball.yaml'
    has_balls = True
    training_steps = 4_500
    evaluation_episodes = 20

    def _target(self) -> Floats:
        balls = self.simulation.balls
        return np.asarray(balls.positions[balls.stage - 1])
