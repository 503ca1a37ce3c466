"""The rover's camera: a pinhole at its centre that looks straight ahead."""

import math

import numpy as np
from numpy.typing import NDArray

from clrl_ros.protocol.transition import Floats
from clrl_ros.worlds.simulated.balls import BALL_RADIUS

WIDTH, HEIGHT = 160, 120
FIELD_OF_VIEW = 1.086
"""rad from side to side: that of the Raspberry Pi camera of a TurtleBot 3."""
BALL_COLORS = np.array([[210, 40, 35], [40, 170, 60], [40, 80, 210]])

_ABOVE_FLOOR, _WALL_HEIGHT = 0.1, 0.5  # m
_FOCAL_LENGTH = WIDTH / 2 / math.tan(FIELD_OF_VIEW / 2)
_RIGHT = np.arange(WIDTH) + 0.5 - WIDTH / 2
_DOWN = (np.arange(HEIGHT) + 0.5 - HEIGHT / 2)[:, None]
BEARINGS = -np.arctan2(_RIGHT, _FOCAL_LENGTH)
"""Of each column of pixels."""
_BACKGROUND = np.array([[225, 225, 230], [170, 160, 140], [110, 105, 100]], np.int16)
_GRAIN = 6  # of 255


class Camera:
    """Its pictures are grainy, and the light varies from one to the next."""

    def __init__(self, random: np.random.Generator, noise: float) -> None:
        self._random, self._noise = random, noise
        self._grain = random.normal(0, _GRAIN * noise, (2 * HEIGHT, WIDTH, 3)).astype(np.int16)

    def picture(self, walls: Floats, balls: Floats) -> NDArray[np.uint8]:
        """Draw as RGB, from the wall's range in each column and each ball's (x, y) from here."""
        scale = _FOCAL_LENGTH / (walls * np.cos(BEARINGS))
        below_top = (_ABOVE_FLOOR - _WALL_HEIGHT) * scale < _DOWN
        light = max(0.0, self._random.normal(1, 0.05 * self._noise))
        layers = below_top.astype(np.uint8) + (_ABOVE_FLOOR * scale < _DOWN)
        picture = (light * _BACKGROUND).astype(np.int16).take(layers, axis=0)
        for index in np.argsort(-balls[:, 0]):
            ahead, left = balls[index]
            if ahead > BALL_RADIUS:
                pixels = _FOCAL_LENGTH / ahead
                across = (_RIGHT + left * pixels) ** 2
                down = (_DOWN - (_ABOVE_FLOOR - BALL_RADIUS) * pixels) ** 2
                picture[across + down < (BALL_RADIUS * pixels) ** 2] = light * BALL_COLORS[index]
        start = self._random.integers(HEIGHT)
        return np.clip(picture + self._grain[start : start + HEIGHT], 0, 255).astype(np.uint8)
