"""Three balls that wander in a square and are to be caught in order."""

import math

import numpy as np
from numpy.typing import NDArray

BALL_COUNT = 3
ARENA_HALF_WIDTH = 1.5
BALL_RADIUS = 0.05
BALL_SPEED = 0.15
CATCH_DISTANCE = 0.2
"""Metres between the robot's centre and the target."""

_SECONDS_PER_HEADING = 1.0


class Balls:
    """The balls of one chase. They pass through the robot, and bounce off the square's sides."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        distances = random.uniform(2 * CATCH_DISTANCE, ARENA_HALF_WIDTH, (BALL_COUNT, 1))
        self.positions = distances * self._directions()
        self.stage = 1
        self._velocities = np.zeros_like(self.positions)
        self._until_turn = 0.0

    @property
    def all_caught(self) -> bool:
        """Whether the chase is over. Until then, `stage` is the number of the ball to catch."""
        return self.stage > BALL_COUNT

    def advance(self, seconds: float, robot: NDArray[np.float64]) -> None:
        """Move the balls, and catch the target if the robot, at (x, y), is close to it."""
        if self._until_turn <= 0:
            self._velocities = BALL_SPEED * self._directions()
            self._until_turn += _SECONDS_PER_HEADING
        self._until_turn -= seconds
        leaving = np.abs(self.positions + seconds * self._velocities) > ARENA_HALF_WIDTH
        self._velocities[leaving] *= -1
        self.positions += seconds * self._velocities
        if not self.all_caught:
            self.stage += math.dist(self.positions[self.stage - 1], robot) < CATCH_DISTANCE

    def seen_from(self, robot: NDArray[np.float64], yaw: float) -> NDArray[np.float64]:
        """Return each ball's (x, y) in the frame of a robot with that place and heading."""
        cos, sin = np.cos(yaw), np.sin(yaw)
        return (self.positions - robot) @ np.array([[cos, -sin], [sin, cos]])

    def marks(self) -> list[tuple[str, NDArray[np.float64]]]:
        """The number and the place of each ball that is still to catch; the target comes last."""
        return [(str(n), self.positions[n - 1]) for n in range(BALL_COUNT, self.stage - 1, -1)]

    def _directions(self) -> NDArray[np.float64]:
        angles = self._random.uniform(-np.pi, np.pi, BALL_COUNT)
        return np.column_stack([np.cos(angles), np.sin(angles)])
