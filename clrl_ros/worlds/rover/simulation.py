"""A round base on two wheels, with a TurtleBot 3's size and speeds. Lengths are in metres."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from clrl_ros.errors import InputError
from clrl_ros.robot.trajectory import seconds_of
from clrl_ros.worlds.rover.camera import Camera
from clrl_ros.worlds.rover.room import HALF_WIDTH, PILLARS, Room
from clrl_ros.worlds.rover.sensors import CAMERA_SENSORS, GOAL_SENSORS
from clrl_ros.worlds.rover.settings import RoverSettings
from clrl_ros.worlds.simulated.balls import Balls
from clrl_ros.worlds.simulated.simulator import TICK, RobotSimulator
from clrl_ros.worlds.simulated.sketch import from_above

RADIUS = 0.11
_LIMITS = np.array([0.22, 2.84])  # m/s and rad/s
_COMMAND_TIMEOUT = 0.5  # s
_MOTOR_LAG = 0.08  # s
_MOTOR_NOISE, _ODOMETRY_NOISE = 0.1, 0.03  # of the velocity, in each tick
_BUMPER_HOLD = 0.25  # s
_NEAREST_GOAL = 1.0
_ARROWS = '→↗↑↖←↙↓↘'


class RoverSimulation(RobotSimulator):
    """It drives to goals among pillars, or with `has_balls` chases balls in the bare room."""

    commands = {'cmd_vel': 'geometry_msgs/msg/TwistStamped'}

    def __init__(
        self, random: np.random.Generator, settings: RoverSettings, has_balls: bool
    ) -> None:
        super().__init__(settings.delay)
        self._random, self.chance, self.noise = random, random.spawn(1)[0], settings.noise
        self.has_balls = has_balls
        self.sensors = CAMERA_SENSORS if has_balls else GOAL_SENSORS
        self.room = Room(PILLARS[:0] if has_balls else PILLARS)
        self.camera = Camera(self.chance, self.noise)
        self.services['new_goal'] = self.new_goal
        self.crashes = 0
        self.reset()

    @property
    def is_touching(self) -> bool:
        """Whether the bumper is pressed, or has just been."""
        return self.time - self._last_touch < _BUMPER_HOLD

    def command(self, topic: str, message: Mapping[str, Any]) -> None:
        """As diff_drive_controller does, it drops a command whose stamp is too old."""
        twist = message.get('twist', {})
        wanted = np.array(
            [twist.get('linear', {}).get('x', 0), twist.get('angular', {}).get('z', 0)]
        )
        if not np.isfinite(wanted).all():
            raise InputError(f'a velocity must be finite, not {wanted[0]}, {wanted[1]}')
        sent = seconds_of(message.get('header', {}).get('stamp', {}))
        if sent and self.time - sent > _COMMAND_TIMEOUT:
            raise InputError(f'its stamp is {self.time - sent:.3g} s old')

        def obey() -> None:
            self._wanted, self._commanded_at = np.clip(wanted, -_LIMITS, _LIMITS), self.time

        self._after_delay(obey)

    def new_goal(self) -> None:
        """Choose another goal, and leave the robot where it is. Its odometry is corrected."""
        self.reckoned = [*self.position.tolist(), self.yaw]
        """x, y and yaw by the wheels, which drift from the truth."""
        self.goal = self.room.free_spot(self._random)
        while math.dist(self.goal, self.position) < _NEAREST_GOAL:
            self.goal = self.room.free_spot(self._random)
        self.changed.add('goal_pose')

    def render(self) -> str:
        """The room from above: `O` is a pillar, `G` the goal, and a number a ball to catch."""
        things = self.balls.marks() if self.has_balls else [('G', self.goal)]
        robot = 'X' if self.is_touching else _ARROWS[round(self.yaw / math.tau * 8) % 8]
        pillars = (('O', pillar) for pillar in self.room.pillars)
        return from_above([*pillars, *things, (robot, self.position)], HALF_WIDTH, 12)

    def figures(self) -> dict[str, int]:
        """The `crashes` since it was made."""
        return {'crashes': self.crashes}

    def _start(self) -> None:
        self.position = np.zeros(2) if self.has_balls else self.room.free_spot(self._random)
        self.yaw = self._random.uniform(-math.pi, math.pi)
        self.balls = Balls(np.random.default_rng(self._random.integers(2**63)))
        self._wanted, self._velocity = np.zeros(2), np.zeros(2)
        self.measured_velocity = [0.0, 0.0]
        self._last_touch = self._commanded_at = -math.inf
        self.new_goal()

    def _move(self) -> None:
        wanted = self._wanted * (self.time - self._commanded_at < _COMMAND_TIMEOUT)
        self._velocity += (wanted - self._velocity) * -math.expm1(-TICK / _MOTOR_LAG)
        errors = self.noise * self.chance.standard_normal((2, 2))
        velocity = self._velocity * (1 + _MOTOR_NOISE * errors[0])
        *position, self.yaw = _driven([*self.position.tolist(), self.yaw], velocity.tolist())
        if self.room.clearance(np.array(position)) > RADIUS:
            self.position = np.array(position)
        else:
            self.crashes += not self.is_touching
            self._last_touch, velocity[0] = self.time, 0
        self.measured_velocity = (velocity * (1 + _ODOMETRY_NOISE * errors[1])).tolist()
        self.reckoned = _driven(self.reckoned, self.measured_velocity)
        if self.has_balls:
            self.balls.advance(TICK, self.position)


def _driven(pose: list[float], velocity: list[float]) -> list[float]:
    """The pose one tick later."""
    (x, y, yaw), (speed, turn_rate) = pose, velocity
    heading, step = yaw + turn_rate * TICK / 2, speed * TICK
    return [x + step * math.cos(heading), y + step * math.sin(heading), yaw + turn_rate * TICK]
