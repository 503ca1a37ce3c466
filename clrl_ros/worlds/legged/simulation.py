"""The whole robot: its body, its two controllers and the balls, on one clock."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from clrl_ros.errors import InputError
from clrl_ros.worlds.legged.anatomy import JOINTS, LEGS
from clrl_ros.worlds.legged.balls import Balls
from clrl_ros.worlds.legged.physics import SERVO_PERIOD, Physics
from clrl_ros.worlds.legged.trajectories import TrajectoryFollower
from clrl_ros.worlds.legged.walking import Walker

COMMAND_TOPICS = ('cmd_vel', 'joint_trajectory')
SENSOR_PERIOD = 2 * SERVO_PERIOD
BUMPER_HOLD = 0.25
"""Seconds for which the switch under the body stays on after a touch."""

_START_HIP_RANGE = 0.4


class Simulation:
    """The newest command decides which controller drives the servos."""

    def __init__(self, random: np.random.Generator, disabled_leg: str = 'none') -> None:
        self.physics = Physics()
        self.physics.disable(disabled_leg)
        self._random = random
        self._ticks = 0
        self.reset()

    @property
    def time(self) -> float:
        """Simulated seconds. A reset does not turn the clock back."""
        return self._ticks * SERVO_PERIOD

    @property
    def body_contact(self) -> bool:
        """Whether the body is on the floor, or has just been."""
        return self.time - self._last_touch < BUMPER_HOLD

    def reset(self) -> None:
        """Stand the robot on the origin with its hips at random angles, among new balls."""
        angles = np.zeros(len(JOINTS))
        angles[::3] = self._random.uniform(-_START_HIP_RANGE, _START_HIP_RANGE, len(LEGS))
        self.physics.stand(angles)
        self._controller: TrajectoryFollower | Walker = TrajectoryFollower(angles)
        # With a stream of their own, the balls do not depend on the length of earlier episodes.
        self.balls = Balls(np.random.default_rng(self._random.integers(2**63)))
        self._last_touch = -math.inf
        self.falls = 0
        self.odometer = 0.0
        """Metres that the body has advanced along its own heading."""

    def follow(self, trajectory: Mapping[str, Any]) -> None:
        """Start a `JointTrajectory`, given as plain data. One that is refused changes nothing."""
        follower = self._controller
        if not isinstance(follower, TrajectoryFollower):
            follower = TrajectoryFollower(self.physics.targets)
        follower.command(trajectory, self.time)
        self._controller = follower

    def walk(self, x: float, y: float, turn_rate: float) -> None:
        """Walk at a velocity in the body frame. A zero velocity interrupts no trajectory."""
        if not math.isfinite(math.hypot(x, y, turn_rate)):
            raise InputError(f'a velocity must be finite, not {x}, {y}, {turn_rate}')
        if not isinstance(self._controller, Walker):
            if not (x or y or turn_rate):
                return
            self._controller = Walker(self.physics.yaw)
        self._controller.command(x, y, turn_rate)

    def advance(self) -> None:
        """Simulate one sensor period."""
        physics = self.physics
        for _ in range(round(SENSOR_PERIOD / SERVO_PERIOD)):
            yaw, (x, y) = physics.yaw, physics.position[:2].tolist()
            physics.targets[:] = self._controller.next_targets(yaw)
            physics.advance()
            new_x, new_y = physics.position[:2].tolist()
            self.odometer += (new_x - x) * math.cos(yaw) + (new_y - y) * math.sin(yaw)
            self._ticks += 1
            if physics.body_touches():
                self.falls += not self.body_contact
                self._last_touch = self.time
        self.balls.advance(SENSOR_PERIOD, physics.position[:2])
