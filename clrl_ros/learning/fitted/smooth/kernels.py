"""Kernels between rows of points, and the choice of the points that stand for all."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clrl_ros.protocol.transition import Ints

Matrix = NDArray[Any]
"""Of floats. Large ones are in single precision."""


def squared_distances(points: Matrix, centres: Matrix) -> Matrix:
    """A row for each point, and a column for each centre."""
    squares = points @ (-2 * centres.T)
    squares += (points * points).sum(1)[:, None]
    squares += (centres * centres).sum(1)
    return np.maximum(squares, 0, out=squares)


def gaussian(points: Matrix, centres: Matrix) -> Matrix:
    """The squared exponential kernel."""
    return np.exp(-0.5 * np.minimum(squared_distances(points, centres), 60))


def matern(points: Matrix, centres: Matrix) -> Matrix:
    """The Matérn kernel of order 3/2, which allows for the kinks of a value function."""
    distances = squared_distances(points, centres)
    distances *= 3
    np.sqrt(distances, out=distances)
    kernel = np.exp(-distances)
    distances += 1
    kernel *= distances
    return kernel


def spread_out(points: Matrix, count: int, rng: np.random.Generator) -> Ints:
    """Choose points by k-means++ seeding, in batches, so that rare regions get their share."""
    if len(points) <= count:
        return np.arange(len(points))
    chosen = latest = rng.integers(len(points), size=1)
    gaps = np.full(len(points), np.inf)
    while len(chosen) < count:
        gaps = np.minimum(gaps, squared_distances(points, points[latest]).min(1))
        batch = min(count - len(chosen), max(4, len(chosen) // 3))
        latest = np.argpartition(rng.exponential(size=len(points)) / (gaps + 1e-9), batch)[:batch]
        chosen = np.concatenate([chosen, latest])
    return chosen
