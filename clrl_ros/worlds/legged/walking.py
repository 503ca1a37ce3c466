"""The built-in walking controller, which turns a velocity command into servo targets."""

import math

import numpy as np
from numpy.typing import NDArray

from clrl_ros.worlds.legged.anatomy import STANDING_FEET, TRIPOD, joint_angles
from clrl_ros.worlds.legged.physics import SERVO_PERIOD

TOP_SPEED = 0.25
"""m/s that a foot may travel over the ground. A faster command is scaled down as a whole."""
COMMAND_TIMEOUT = 0.5
"""Seconds without a command after which the robot halts."""

_STRIDE_TIME = 0.24
_STEP_HEIGHT = 0.03
_SMOOTHING_TIME = 0.08
_HEADING_GAIN = 2.0
_HEADING_SLACK = 0.3
_TURNING = STANDING_FEET[:, ::-1] * [-1.0, 1.0]
"""The velocity of each foot's place when the body turns at 1 rad/s."""


class Walker:
    """An alternating tripod that walks in any direction and holds its heading."""

    def __init__(self, yaw: float) -> None:
        self._heading = yaw
        self._velocity = np.zeros(2)
        self._turn_rate = 0.0
        self._command_age = 0.0
        self._strides = np.zeros((6, 2))
        self._phases = TRIPOD.astype(float)

    def command(self, x: float, y: float, turn_rate: float) -> None:
        """Set the velocity in the body frame (m/s) and the rate of turn (rad/s)."""
        velocity = np.array([x, y])
        fastest = np.hypot(*(velocity + turn_rate * _TURNING).T).max()
        scale = TOP_SPEED / max(fastest, TOP_SPEED)
        self._velocity, self._turn_rate = scale * velocity, scale * turn_rate
        self._command_age = 0.0

    def next_targets(self, yaw: float) -> NDArray[np.float64]:
        """Return the joint angles for the next servo period."""
        self._command_age += SERVO_PERIOD
        if self._command_age > COMMAND_TIMEOUT:
            self.command(0.0, 0.0, 0.0)
        wanted = (self._velocity + self._steer(yaw) * _TURNING) * _STRIDE_TIME
        self._strides += (wanted - self._strides) * SERVO_PERIOD / _SMOOTHING_TIME
        # A foot is in the air from phase 0 to 1, and on the ground from 1 to 2.
        self._phases = (self._phases + SERVO_PERIOD / _STRIDE_TIME) % 2
        along = 0.5 - np.abs(self._phases - 1)
        height = min(_STEP_HEIGHT, 2 * np.abs(self._strides).max())
        lift = height * np.maximum(np.sin(np.pi * self._phases), 0)
        return joint_angles(self._strides * along[:, None], lift)

    def _steer(self, yaw: float) -> float:
        """Return the rate of turn, corrected for drift while the robot is told to move."""
        error = math.remainder(self._heading - yaw, math.tau)
        moving = self._turn_rate != 0 or self._velocity.any()
        error = min(max(error, -_HEADING_SLACK), _HEADING_SLACK) if moving else 0.0
        self._heading = yaw + error + self._turn_rate * SERVO_PERIOD
        return self._turn_rate + _HEADING_GAIN * error
