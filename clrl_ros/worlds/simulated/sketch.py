"""A square from above, as text for a terminal."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from clrl_ros.protocol.transition import Floats


def cells_of(values: Any, half_range: float, count: int) -> list[int]:
    """Which of `count` cells, from -`half_range` to `half_range`, each value is in."""
    return np.interp(values, [-half_range, half_range], [0, count - 1]).round().astype(int).tolist()


def from_above(marks: Iterable[tuple[str, Floats]], half_width: float, count: int) -> str:
    """Draw each mark at its (x, y); a later one covers an earlier one."""
    grid = [['.'] * count for _ in range(count)]
    for mark, position in marks:
        x, y = cells_of(position, half_width, count)
        grid[y][x] = mark
    return '\n'.join(' '.join(row) for row in reversed(grid))
