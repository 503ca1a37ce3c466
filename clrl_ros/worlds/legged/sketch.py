"""Legged robots as text for a terminal."""

import numpy as np

from clrl_ros.worlds.legged.physics import Physics
from clrl_ros.worlds.simulated.sketch import cells_of

_FOOT_PLACES = 5
_HIP_RANGE = 0.4
_COLUMNS, _ROWS = 23, 8


def hexapod_legs(physics: Physics, has_fallen: bool) -> str:
    """Draw it from above, walking to the right: `#` is a foot on the floor, `o` one in the air."""
    places = cells_of(physics.angles[::3], _HIP_RANGE, _FOOT_PLACES)
    feet = [
        ('.' * place + ('#' if down else 'o')).ljust(_FOOT_PLACES, '.')
        for place, down in zip(places, physics.feet_touch())
    ]
    left, right = ' '.join(feet[2::-1]), ' '.join(feet[:2:-1])
    body = (' fallen ' if has_fallen else '').center(len(left) - 1, '=') + '>'
    return f'{left}\n{body}\n{right}\n\nx = {physics.position[0]:.2f} m'


def from_the_side(physics: Physics, walked: float) -> str:
    """Draw any robot walking to the right, with the same marks for its feet."""
    heading = np.array([[np.cos(physics.yaw), 0], [np.sin(physics.yaw), 0], [0, 1]])
    centre = physics.position * [1, 1, 0]
    legs = [(leg - centre) @ heading for leg in physics.skeleton()]
    length = max(np.linalg.norm(np.diff(leg, axis=0), axis=1).sum() for leg in physics.skeleton())
    grid = np.full((_ROWS, _COLUMNS), ' ')

    def draw(points: np.ndarray, mark: str) -> None:
        along = np.linspace(0, len(points) - 1, 20 * len(points))
        x, z = (np.interp(along, range(len(points)), values) for values in points.T)
        rows = cells_of(z - length * 0.4, length * 0.4, _ROWS)
        grid[rows, cells_of(x, length * 0.9, _COLUMNS)] = mark

    for leg in legs:
        draw(leg, '·')
    draw(np.array([leg[0] for leg in legs]), '=')
    for leg, is_down in zip(legs, physics.feet_touch()):
        draw(leg[-1:], '#' if is_down else 'o')
    return '\n'.join([*map(''.join, grid[::-1]), '‾' * _COLUMNS, f'walked {walked:.2f} m'])
