"""Noticing that the world has changed, and trusting older experience only as far as it agrees."""

from collections.abc import Sequence

import numpy as np

from clrl_ros.learning.fitted.evidence import centred, log_odds
from clrl_ros.learning.fitted.keys import numbered
from clrl_ros.learning.transition import Floats, Ints

MAX_CHANGES = 4
SIGNIFICANT = 10.0
SETTLED = 200


def disagreement(
    targets: Floats, pairs: Ints, new: Floats, old: Floats
) -> tuple[float, float]:
    """Compare the mean targets of the pairs under two weightings of the records.

    Returns the variance of their true differences over that of the noise, and its z-score.
    """
    counts = np.array([np.bincount(pairs, weights) for weights in (new, old)])
    both = (counts > 0.5).all(0)
    if not both.any():
        return 0.0, 0.0
    squares = sum(weights @ centred(targets, weights, pairs) ** 2 for weights in (new, old))
    noise = (squares + 1e-3 * targets.var() + 1e-12) / (np.maximum(counts - 1, 0).sum() + 1e-3)
    sums = np.array([np.bincount(pairs, weights * targets) for weights in (new, old)])
    means, precision = sums[:, both] / counts[:, both], 1 / (1 / counts[:, both]).sum(0)
    excess = (precision * (means[0] - means[1]) ** 2 / noise - 1).sum()
    return max(float(excess / precision.sum()), 0.0), float(excess / np.sqrt(2 * both.sum()))


def weigh(targets: Floats, partitions: Sequence[Ints], steps: Ints, changes: Sequence[int]) -> Floats:
    """The weight of each record, given the steps at which the world changed."""
    era = np.searchsorted(changes, steps, side='right')
    weights = (era == len(changes)).astype(float)
    for older in reversed(range(len(changes))):
        old = (era == older).astype(float)
        doubts = [
            min(disagreement(targets, cells, weights, old)[0], most) * np.bincount(cells, old)[cells]
            for cells, most in zip(partitions, (10.0, 0.3), strict=True)
        ]
        weights += old / (1 + np.max(doubts, axis=0))
    return weights


def confirmed(targets: Floats, partitions: Sequence[Ints], steps: Ints, changes: list[int], alarm: int) -> list[int]:
    """The changes, with the step of an alarm added if the records since then differ clearly."""
    new, pairs = steps >= alarm, partitions[0]
    old = ~new & (steps >= max(changes, default=0))
    # Errors on what had not been tried before are no sign of change.
    shared = (np.minimum(np.bincount(pairs, new), np.bincount(pairs, old)) > 0)[pairs] & (new | old)
    errors, new = targets[shared], new[shared]
    for cells in (numbered(cells[shared]) for cells in partitions if old.sum() > SETTLED):
        odds = log_odds(errors, np.ones(len(errors)), cells, new) if len(errors) else 0
        if odds > SIGNIFICANT and disagreement(errors, cells, 1.0 * new, 1.0 * ~new)[0] > 0.15:
            return [*changes, alarm][-MAX_CHANGES:]
    return changes
