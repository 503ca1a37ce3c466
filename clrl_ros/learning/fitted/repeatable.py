"""Which variables make a state that is worth remembering whole, and exploring by plan."""

import numpy as np
from scipy.special import xlogy

from clrl_ros.learning.fitted.causes import search_rows
from clrl_ros.learning.fitted.experience import Batch
from clrl_ros.learning.fitted.keys import crossed, numbered
from clrl_ros.learning.fitted.reading import Columns
from clrl_ros.learning.transition import Ints

MAX_VARIABLES = 64


def _spread(cells: Ints) -> tuple[float, int]:
    counts = np.bincount(cells)
    return float(xlogy(counts, counts).sum()), len(counts)


def _controlled(batch: Batch, columns: Columns, rows: Ints, name: str) -> bool:
    """A G-test of whether the action sways a variable's next value, given its present one."""
    before, after = columns.sample(name, rows), columns.sample(name, rows + batch.size)
    if abs(np.mean(before == after) - 0.5) < 0.2 and len(columns.observations) > 200:
        return False
    both, acted = crossed(before, after), crossed(before, batch.action[rows])
    terms = [_spread(c) for c in (crossed(acted, after), numbered(before), both, acted)]
    statistic = 2 * (terms[0][0] + terms[1][0] - terms[2][0] - terms[3][0])
    freedom = (terms[2][1] - terms[1][1]) * (terms[3][1] / terms[1][1] - 1)
    return bool(statistic > 1.2 * freedom + 6 * np.sqrt(freedom) + 8)


def whole_state(batch: Batch, columns: Columns, since: int) -> tuple[list[str], bool]:
    """All variables if observations recur, else those that the robot sways.

    Also says whether they are deterministic: the same action in the same state does the same.
    """
    rows = search_rows(np.flatnonzero(batch.step >= since), columns)
    names = [name for name, item in columns.lexicon.variables.items() if item.kind == 'sensed']
    if len(names) > MAX_VARIABLES or numbered(columns.key(names, rows)).max() > 0.7 * len(rows):
        recent = rows[-2_000:]
        names = [name for name in names if _controlled(batch, columns, recent, name)]
        names = names[:MAX_VARIABLES]
    pairs = crossed(numbered(columns.key(names, rows)), batch.action[rows])
    outcomes = columns.key(names, rows + batch.size) * ~batch.terminated[rows]
    order = np.argsort(pairs, kind='stable')
    again = np.diff(pairs[order]) == 0
    same = np.diff(outcomes[order]) == 0
    moves = ~batch.terminated[rows][order][1:] & again
    return names, bool(names and moves.sum() >= 5 and same[moves].mean() > 0.95)
