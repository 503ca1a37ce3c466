"""The state that the robot sways, which is worth remembering whole if it recurs."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from clrl_ros.learning.fitted.keys import crossed, numbered
from clrl_ros.learning.fitted.views.batch import Batch
from clrl_ros.learning.fitted.views.candidates import search_rows
from clrl_ros.learning.fitted.views.evidence import log_odds
from clrl_ros.learning.fitted.views.reading import CONTEXT, Column, Columns
from clrl_ros.protocol.transition import Ints

MAX_VARIABLES = 24
TESTED_ROWS = 3_000
RARE = 0.15
"""A variable that changes less often than this may be a switch that the robot works."""
SMALL = 150
"""A state that takes no more values than this is remembered whole, however noisy."""


class Whole(NamedTuple):
    """The variables of the state, and how it behaves."""

    variables: list[str]
    small: bool = False
    deterministic: bool = False
    """Whether one action in one state always leads to the same state."""
    exact: bool = False
    """Whether it always pays the same, too."""


def _spread(cells: Ints) -> tuple[float, int]:
    counts = np.bincount(cells)
    return float(xlogy(counts, counts).sum()), len(counts)


def _swayed(before: Column, after: Column, action: Ints) -> bool:
    """A G-test of whether the action bears on a variable's next value, given its present one."""
    both, acted = crossed(before, after), crossed(before, action)
    (full, _), (alone, values), (moved, moves), (tried, tries) = map(
        _spread, (crossed(acted, after), numbered(before), both, acted)
    )
    freedom = (moves - values) * (tries / values - 1)
    return bool(2 * (full + alone - moved - tried) > 1.2 * freedom + 5 * np.sqrt(freedom) + 6)


def _describe(batch: Batch, columns: Columns, rows: Ints, names: list[str]) -> Whole:
    """Compare each record with the previous one of the same state and action."""
    states = numbered(columns.key([CONTEXT, *names], rows))
    small = bool(states.max() < min(SMALL, len(rows) / 6))
    pairs = crossed(states, batch.action[rows])
    order = np.argsort(pairs, kind='stable')
    again, rows = np.diff(pairs[order]) == 0, rows[order]
    going, reward = ~batch.terminated[rows], batch.reward[rows]
    same = np.diff(columns.key([CONTEXT, *names], rows + batch.size) * going) == 0
    event = ~going | (columns[CONTEXT][rows] != columns[CONTEXT][rows + batch.size])
    moves, events = again & going[1:], again & (event[1:] | event[:-1])
    steady = names and moves.sum() >= 5 and same[moves].mean() > 0.97
    if not steady or same[events].sum() < 0.8 * events.sum():
        return Whole(names, small)
    exact = np.mean(np.diff(reward)[again] ** 2) <= 0.02 * reward.var() + 1e-12
    return Whole(names, small, True, bool(exact))


def whole_state(batch: Batch, columns: Columns, since: int) -> Whole:
    """Everything if that is deterministic; else what the actions sway, and the switches on it."""
    rows = search_rows(np.flatnonzero(batch.step >= since), columns)
    names = [name for name, item in columns.lexicon.variables.items() if item.kind == 'sensed']
    going = rows[~batch.terminated[rows]]
    if len(going) < 20:
        return Whole([])
    if (
        len(names) <= MAX_VARIABLES
        and (whole := _describe(batch, columns, rows, names)).deterministic
    ):
        return whole
    swayed, slow, recent = [], [], going[-TESTED_ROWS:]
    for name in names:
        before, after = columns.sample(name, recent), columns.sample(name, recent + batch.size)
        rate = np.count_nonzero(before != after) / len(recent)
        coin = len(names) > 4 * MAX_VARIABLES and abs(rate - 0.5) < 0.2  # Too many to test each.
        if not coin and _swayed(before, after, batch.action[recent]):
            swayed.append(name)
        elif rate < RARE:
            slow.append(name)
        if len(swayed) > MAX_VARIABLES:
            return Whole([])
    arrivals = numbered(columns.key(swayed, going + batch.size))
    for name in slow[: 2 * MAX_VARIABLES] if swayed else ():
        before, after = columns.sample(name, going), columns.sample(name, going + batch.size)
        if log_odds(1.0 * (before != after), np.ones(len(going)), numbered(before), arrivals) > 4:
            swayed.append(name)
    return _describe(batch, columns, rows, swayed)
