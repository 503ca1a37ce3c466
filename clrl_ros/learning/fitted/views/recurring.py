"""Finding the variables that actions affect. If their values recur, they get an exact table."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from clrl_ros.learning.experience.keys import crossed, numbered
from clrl_ros.learning.fitted.views.batch import Batch
from clrl_ros.learning.fitted.views.evidence import log_odds
from clrl_ros.learning.fitted.views.lexicon import CONTEXT
from clrl_ros.protocol.transition import Ints

MAX_VARIABLES, MAX_AFFECTED = 100, 24
TESTED_ROWS = 3_000
RARE = 0.15
"""A variable that changes less often than this may be a switch that the robot works."""
FEW_STATES = 150
"""A state that takes no more values than this recurs often enough, however noisy it is."""
STEADY = 0.03
"""So does one in which actions lead elsewhere than last time less often than this."""


class Recurrence(NamedTuple):
    """Some variables, and whether a table of their values is worth keeping."""

    variables: list[str]
    recurs: bool = False
    luck: float = 1.0
    """From 0 if an action in a state always has the same outcome, to 1 if it clearly varies."""


def find_state(batch: Batch) -> Recurrence:
    """All variables if they leave nothing to chance; else those affected, and switches on them."""
    rows = batch.searched(np.arange(batch.size))
    going = rows[~batch.terminated[rows]][-TESTED_ROWS:]
    names = [name for name, item in batch.lexicon.variables.items() if item.kind == 'sensed']
    if len(going) < 20:
        return Recurrence([])
    if len(names) <= MAX_VARIABLES and _unsteadiness(batch, rows, names)[0] < STEADY:
        return _state(batch, rows, names)
    rates = {name: batch.changed(name, going).mean() for name in names}
    if len(names) > MAX_VARIABLES:  # Too many to test each, so pass over those like coin flips.
        names = [name for name in names if abs(rates[name] - 0.5) > 0.2]
    affected = [name for name in names if _is_affected(batch, going, name)]
    if not 0 < len(affected) <= MAX_AFFECTED:
        return Recurrence([])
    arrivals, ones = numbered(batch.columns.key(affected, going + batch.size)), np.ones(len(going))
    for name in [x for x in names if rates[x] < RARE and x not in affected][: 2 * MAX_AFFECTED]:
        before = numbered(batch.columns[name][going])
        if log_odds(batch.changed(name, going).astype(float), ones, before, arrivals) > 4:
            affected.append(name)
    return _state(batch, rows, affected)


def _state(batch: Batch, rows: Ints, names: list[str]) -> Recurrence:
    moves, rewards = _unsteadiness(batch, rows, names)
    states = len(np.unique(batch.columns.key([CONTEXT, *names], rows)))
    recurs = moves < STEADY or states <= min(FEW_STATES, len(rows) / 6)
    return Recurrence(names, recurs, float(np.clip(max(moves, rewards) / STEADY - 1, 0, 1)))


def _unsteadiness(batch: Batch, rows: Ints, names: list[str]) -> tuple[float, float]:
    """How much the next state, and the reward, differ when an action is repeated in a state."""
    pairs = crossed(numbered(batch.columns.key([CONTEXT, *names], rows)), batch.action[rows])
    order = np.argsort(pairs, kind='stable')
    again, rows = np.diff(pairs[order]) == 0, rows[order]
    going, reward = ~batch.terminated[rows], batch.reward[rows]
    differs = np.diff(batch.columns.key([CONTEXT, *names], rows + batch.size) * going) != 0
    event = ~going | batch.changed(CONTEXT, rows)
    moves, events = again & going[1:], again & (event[1:] | event[:-1])
    if moves.sum() < 5 or differs[events].sum() > 0.2 * events.sum():
        return 1.0, 1.0
    return differs[moves].mean(), np.mean(np.diff(reward)[again] ** 2) / (reward.var() + 1e-12)


def _is_affected(batch: Batch, rows: Ints, name: str) -> bool:
    """A G-test of whether the action bears on a variable's next value, given its present one."""

    def spread(cells: Ints) -> tuple[float, int]:
        counts = np.bincount(cells)
        return float(xlogy(counts, counts).sum()), len(counts)

    before, after = batch.columns[name][rows], batch.columns[name][rows + batch.size]
    action = batch.steps.before.action(batch.inputs.memory.delay)[rows] + 1
    acted = crossed(before, action)
    (full, _), (alone, values), (moved, moves), (tried, tries) = map(
        spread, (crossed(acted, after), numbered(before), crossed(before, after), acted)
    )
    freedom = (moves - values) * (tries / values - 1)
    return bool(2 * (full + alone - moved - tried) > 1.2 * freedom + 5 * np.sqrt(freedom) + 6)
