"""The policy as short rules on thresholds: the leaves of a tree that loses the least value."""

from typing import NamedTuple

import numpy as np

from clrl_ros.learning.explanation import View
from clrl_ros.protocol.names import value_of
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats, Ints

MAX_RULES = 40
THRESHOLDS = 24
"""Tried for each input at each split."""
FEWEST_STEPS = 3

_Tests = tuple[tuple[int, float, bool], ...]
"""Each is an input, a threshold, and whether the input is above it."""


def condition(schema: Schema, name: str, threshold: float, value: float) -> str:
    """Which side of a threshold a value is on, such as `goal.bearing>0.2`."""
    if np.isnan(value):
        return f'{name}=nan'
    if name in schema.feature_index or value_of(name) is not None:
        return name if value > threshold else f'not {name}'
    return f'{name}{">" if value > threshold else "<="}{threshold:.3g}'


class _Leaf(NamedTuple):
    gain: float
    rows: Ints
    tests: _Tests
    split: tuple[int, float]


def rules(
    schema: Schema, names: list[str], inputs: Floats, values: Floats, legal: Bits
) -> list[View]:
    """Grow the tree best split first, and list its leaves, commonest first.

    NaN is above no threshold. A rule's confidence is the share of its situations in which the
    policy does as it says.
    """
    best = np.where(legal, values, -np.inf).max(1, keepdims=True)
    losses = np.where(legal, best - values, 0)
    losses[~legal] = losses.mean()
    leaves = [_leaf(inputs, losses, np.arange(len(inputs)), ())]
    while len(leaves) < MAX_RULES and max(leaf.gain for leaf in leaves) > 0:
        _, rows, tests, (column, threshold) = leaves.pop(int(np.argmax([x.gain for x in leaves])))
        above = inputs[rows, column] > threshold
        for side in (False, True):
            path = (*tests, (column, threshold, side))
            leaves.append(_leaf(inputs, losses, rows[above == side], path))
    found = []
    for _, rows, tests, _ in sorted(leaves, key=lambda leaf: -len(leaf.rows)):
        action = int(losses[rows].sum(0).argmin())
        tightest = {(column, side): threshold for column, threshold, side in tests}
        conditions = tuple(
            condition(schema, names[column], threshold, np.inf if side else -np.inf)
            for (column, side), threshold in sorted(tightest.items())
        )
        value, agreeing = values[rows, action].mean(), np.mean(losses[rows, action] == 0)
        found.append(View(conditions, schema.actions[action], float(value), None, float(agreeing)))
    return found


def _leaf(inputs: Floats, losses: Floats, rows: Ints, tests: _Tests) -> _Leaf:
    """Some rows, with their best split."""
    own, total = losses[rows], losses[rows].sum(0)
    gain, split = 0.0, (0, 0.0)
    for column, seen in enumerate(inputs[rows].T):
        finite = seen[np.isfinite(seen)]
        if not len(finite):
            continue
        quantiles = np.quantile(finite, np.linspace(0, 1, THRESHOLDS), method='lower')
        # Thresholds are rounded as they are printed, so that the printed rules are the tree.
        thresholds = np.unique([float(f'{x:.3g}') for x in quantiles])
        above = seen > thresholds[:, None]
        lost = above @ own
        gains = total.min() - lost.min(1) - (total - lost).min(1)
        gains[np.minimum(above.sum(1), (~above).sum(1)) < FEWEST_STEPS] = 0
        if gains.max() > gain + 1e-9 * total.max():
            gain, split = float(gains.max()), (column, float(thresholds[gains.argmax()]))
    return _Leaf(gain, rows, tests, split)
