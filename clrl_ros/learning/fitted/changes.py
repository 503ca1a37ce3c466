"""Noticing that actions no longer do what they did, as when a robot is rewired.

The steps between two changes are an *era*. Only the latest era is fitted. Nothing is deleted, and
an era rejoins the one before if it comes to predict it, as when a robot was only stuck.
"""

import numpy as np

from clrl_ros.learning.experience.windows import Steps
from clrl_ros.learning.fitted.estimate import FittedEstimate
from clrl_ros.protocol.transition import Floats, Ints

MAX_ROWS, FEWEST_ROWS = 5_000, 150
KNOWN = 0.8
"""The share of an era's steps that the later ones are compared with."""
DEEPER, USUAL_GAINS = 3.0, 50.0
"""A loss must be this many times the deepest earlier one, and this many of a step's usual gain."""
STEEP = 0.3
"""And each step must lose this share of the usual gain, on average."""
AGREEMENT = 0.7
"""Eras rejoin if the earlier one's steps gain this share of what the later one's do."""
SURE = 5.0

Changes = tuple[tuple[int, int], ...]
"""Each is the step at which an era began, and the column of `gains` that showed it."""


def era_start(changes: Changes) -> int:
    """The first step of the latest era."""
    return changes[-1][0] if changes else 0


def review(
    changes: Changes, estimate: FittedEstimate, steps: Steps, rng: np.random.Generator
) -> Changes:
    """Add a change or take one back, given an estimate that was fitted on the latest era."""
    era = steps.take(np.flatnonzero(steps.step >= era_start(changes))[-MAX_ROWS:])
    split = int(KNOWN * len(era))
    if split < FEWEST_ROWS:
        return changes
    known = era.take(slice(split))
    gains = estimate.gains(known, era, rng)
    starts = np.flatnonzero(era.records['place'] == 0)
    for column, own in enumerate(gains.T):
        if _is_positive(own[:split]) and (first := _start_of_loss(own, split, starts)):
            return (*changes, (int(era.step[first]), column))
    earlier = (steps.step >= era_start(changes[:-1])) & (steps.step < era_start(changes))
    if earlier.any() and changes[-1][1] < gains.shape[1]:
        column = changes[-1][1]
        then = estimate.gains(known, steps.take(np.flatnonzero(earlier)[-MAX_ROWS:]), rng)
        now = gains[split:, column]
        if _is_positive(then[:, column]) and then[:, column].mean() > AGREEMENT * now.mean():
            return changes[:-1]
    return changes


def _is_positive(gains: Floats) -> bool:
    return bool(gains.sum() > SURE * np.sqrt(gains @ gains))


def _start_of_loss(gains: Floats, split: int, starts: Ints) -> int | None:
    """Page's cumulative sum test: where a loss began that is steep, unheard of, and goes on.

    Where there are episodes, it must outlast one. Else it may be a place, such as a slope.
    """
    totals = np.cumsum(gains)
    losses = np.maximum.accumulate(totals) - totals
    first = int(totals.argmax()) + 1
    bar = max(DEEPER * losses[:first].max(), USUAL_GAINS * np.abs(gains[:split]).mean())
    if first < split // 2 or losses[-1] <= bar:
        return None
    middle = (first + len(gains)) // 2
    if len(starts) > 1:
        middle = starts[np.abs(starts - middle).argmin()]
    halves = gains[first:middle], gains[middle:]
    is_steep = all(len(x) >= 20 and x.mean() < -STEEP * gains[:split].mean() for x in halves)
    return first if is_steep else None
