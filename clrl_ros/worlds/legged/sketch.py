"""The robot from above, as text for a terminal."""

import numpy as np

from clrl_ros.worlds.legged.balls import ARENA_HALF_WIDTH
from clrl_ros.worlds.legged.simulation import Simulation

_CELLS = 13
_FOOT_PLACES = 5
_HIP_RANGE = 0.4


def legs(simulation: Simulation) -> str:
    """Draw the robot walking to the right: `#` is a foot on the floor, and `o` one in the air."""
    physics = simulation.physics
    places = _cells(physics.angles[::3], _HIP_RANGE, _FOOT_PLACES)
    feet = [
        ('.' * place + ('#' if down else 'o')).ljust(_FOOT_PLACES, '.')
        for place, down in zip(places, physics.feet_touch())
    ]
    left, right = ' '.join(feet[2::-1]), ' '.join(feet[:2:-1])
    body = (' fallen ' if simulation.body_contact else '').center(len(left) - 1, '=') + '>'
    return f'{left}\n{body}\n{right}\n\nx = {physics.position[0]:.2f} m'


def arena(simulation: Simulation) -> str:
    """Draw the robot as `R`, and each ball that is still to catch as its number."""
    balls = list(enumerate(simulation.balls.positions, 1))[simulation.balls.stage - 1 :]
    grid = [['.'] * _CELLS for _ in range(_CELLS)]
    for mark, position in [*reversed(balls), ('R', simulation.physics.position[:2])]:
        x, y = _cells(position, ARENA_HALF_WIDTH, _CELLS)
        grid[y][x] = str(mark)
    return '\n'.join(' '.join(row) for row in reversed(grid))


def _cells(values: np.ndarray, half_range: float, count: int) -> list[int]:
    return np.interp(values, [-half_range, half_range], [0, count - 1]).round().astype(int).tolist()
