"""The legged simulator: a body behind the interface of joint_trajectory_controller."""

import math
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from clrl_ros.protocol.transition import Floats
from clrl_ros.robot.trajectory import TRAJECTORY
from clrl_ros.worlds.legged.physics import SERVO_PERIOD, Physics
from clrl_ros.worlds.legged.sensors import BODY_SENSORS
from clrl_ros.worlds.legged.settings import TRAJECTORY_TOPIC, UrdfSettings
from clrl_ros.worlds.legged.sketch import from_the_side
from clrl_ros.worlds.legged.trajectories import TrajectoryFollower, waypoints_of
from clrl_ros.worlds.legged.urdf import urdf_physics
from clrl_ros.worlds.simulated.simulator import TICK, RobotSimulator

BUMPER_HOLD = 0.25
"""Seconds for which the switch under the body stays on after a touch."""

_START_RANGE = 0.05  # rad by which a joint may be off its stance


class LegController(Protocol):
    """What drives the servos."""

    def next_targets(self, yaw: float) -> Floats:
        """Return the joint angles for the next servo period."""


class LeggedSimulation(RobotSimulator):
    """Any body that `Physics` can hold. `stance` gives the angles at which it stands."""

    commands: Mapping[str, str] = {TRAJECTORY_TOPIC: TRAJECTORY}
    sensors = BODY_SENSORS
    _controller: LegController

    def __init__(
        self,
        physics: Physics,
        stance: Floats,
        random: np.random.Generator,
        delay: float = 0.0,
        noise: float = 0.0,
    ) -> None:
        super().__init__(delay)
        self.physics, self.noise = physics, noise
        self._stance, self._random, self._chance = stance, random, random.spawn(1)[0]
        self.reset()

    @classmethod
    def from_urdf(cls, random: np.random.Generator, settings: UrdfSettings) -> 'LeggedSimulation':
        """Simulate the robot of a URDF."""
        return cls(*urdf_physics(settings), random, settings.delay, settings.noise)

    @property
    def body_contact(self) -> bool:
        """Whether the body is on the floor, or has just been."""
        return self.time - self._last_touch < BUMPER_HOLD

    def noisy(self, values: Floats, usual: float) -> Floats:
        """Values as a sensor with this usual noise reads them."""
        return self._chance.normal(values, usual * self.noise) if self.noise else values

    def command(self, topic: str, message: Mapping[str, Any]) -> None:
        """Follow a trajectory."""
        self.follow(message)

    def follow(self, trajectory: Mapping[str, Any]) -> None:
        """Start a `JointTrajectory`, given as plain data. One that is refused changes nothing."""
        waypoints = waypoints_of(trajectory, self.physics.joints, self.time)

        def obey() -> None:
            if not isinstance(follower := self._controller, TrajectoryFollower):
                follower = self._controller = TrajectoryFollower(self.physics.targets)
            follower.start(waypoints)

        self._after_delay(obey)

    def render(self) -> str:
        """The robot from its right side."""
        return from_the_side(self.physics, self.odometer)

    def figures(self) -> dict[str, int]:
        """The `falls` since the last reset."""
        return {'falls': self.falls}

    def _start_angles(self) -> Floats:
        return self._stance + self._random.uniform(-_START_RANGE, _START_RANGE, len(self._stance))

    def _start(self) -> None:
        angles = self._start_angles()
        self.physics.stand(angles)
        self._controller = TrajectoryFollower(angles)
        self._last_touch = -math.inf
        self.falls = 0
        self.odometer = 0.0
        """Metres that the body has advanced along its own heading."""

    def _move(self) -> None:
        physics = self.physics
        for count in range(1, round(TICK / SERVO_PERIOD) + 1):
            yaw, (x, y) = physics.yaw, physics.position[:2].tolist()
            physics.targets[:] = self._controller.next_targets(yaw)
            physics.advance()
            new_x, new_y = physics.position[:2].tolist()
            self.odometer += (new_x - x) * math.cos(yaw) + (new_y - y) * math.sin(yaw)
            if physics.body_touches():
                now = self.time + count * SERVO_PERIOD
                self.falls += now - self._last_touch >= BUMPER_HOLD
                self._last_touch = now
