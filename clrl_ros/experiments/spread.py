"""How a figure spreads over seeds."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

_TAIL = 0.025


class Spread(NamedTuple):
    """The median, a 95% confidence interval for it, and the worst value with its position."""

    median: float
    low: float
    high: float
    worst: float
    worst_index: int


def spread(values: Sequence[float], lower_is_better: bool = True) -> Spread:
    """Sum up values, which may be infinite, as for a seed that never reached its goal.

    The interval is the sign test's, which assumes no distribution. Fewer than six values cannot
    give 95%, and the interval is then their whole range.
    """
    ordered, count = sorted(values), len(values)
    skipped, ways = 0, 1
    while (ways := ways + math.comb(count, skipped + 1)) / 2**count <= _TAIL:
        skipped += 1
    worst = ordered[-1 if lower_is_better else 0]
    median = statistics.median(ordered)
    return Spread(median, ordered[skipped], ordered[-1 - skipped], worst, list(values).index(worst))
