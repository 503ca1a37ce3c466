"""Classifying rows of inputs with extremely randomised trees (Geurts, Ernst and Wehenkel, 2006)."""

from typing import NamedTuple

import numpy as np

from clrl_ros.protocol.transition import Bits, Floats, Ints, Sensed

TREES, DEPTH, CANDIDATES = 12, 10, 16
SURE = 3.0
"""A split must remove this many times the impurity that it would by chance."""
_SCREENINGS = 4


class Forest(NamedTuple):
    """The first nodes are the roots. A row goes to a node's child, or to the next if it is above.

    A leaf is its own child, and nothing is above its threshold. NaN is above none.
    """

    columns: Ints
    thresholds: Floats
    children: Ints
    shares: Floats
    """Of each class, in each node."""

    @classmethod
    def fit(
        cls, rows: Sensed, labels: Ints, is_bit: Bits, always: Ints, rng: np.random.Generator
    ) -> 'Forest':
        """Grow all trees a level at a time. The columns `always` are tried at every split."""
        chances = _promise(rows, labels, is_bit, rng)
        member = np.tile(np.arange(len(rows)), TREES)
        node, size, first, levels = np.repeat(np.arange(TREES), len(rows)), TREES, 0, []
        for depth in range(DEPTH + 1):
            counts = _counts(node, labels[member], size, int(labels.max()) + 1)
            best = SURE * (1 - _purity(counts) / counts.sum(1)) + _purity(counts) + 1e-9
            columns, thresholds = np.zeros(size, np.intp), np.full(size, np.inf)
            drawn = [rng.choice(len(chances), size, p=chances) for _ in range(CANDIDATES)]
            for tried in [*drawn, *np.tile(always[:, None], size)] if depth < DEPTH else ():
                example = np.empty(size, np.intp)
                order = rng.permutation(len(node))
                example[node[order]] = member[order]
                cuts = np.where(is_bit[tried], 0.0, rows[example, tried])
                cuts = np.where(np.isnan(cuts), -np.inf, cuts)
                above = rows[member, tried[node]] > cuts[node]
                upper = _counts(node[above], labels[member[above]], *counts.shape)
                purity = _purity(upper) + _purity(counts - upper)
                wins = purity > best
                best[wins], columns[wins], thresholds[wins] = purity[wins], tried[wins], cuts[wins]
            splits = thresholds < np.inf
            child = 2 * (np.cumsum(splits) - 1)
            children = first + np.where(splits, size + child, np.arange(size))
            levels.append((columns, thresholds, children, counts / counts.sum(1, keepdims=True)))
            if not splits.any():
                break
            member, node = member[splits[node]], node[splits[node]]
            node = child[node] + (rows[member, columns[node]] > thresholds[node])
            first, size = first + size, 2 * int(splits.sum())
        return cls(*map(np.concatenate, zip(*levels)))

    @property
    def used(self) -> Ints:
        """The columns that some node asks about."""
        return np.unique(self.columns[self.thresholds < np.inf])

    def shares_of(self, rows: Sensed) -> Floats:
        """The chance of each class, for each row."""
        index, node = np.arange(len(rows))[:, None], np.tile(np.arange(TREES), (len(rows), 1))
        for _ in range(DEPTH):
            node = self.children[node] + (rows[index, self.columns[node]] > self.thresholds[node])
        return np.asarray(self.shares[node].mean(1))


def _counts(cells: Ints, labels: Ints, size: int, classes: int) -> Ints:
    return np.bincount(cells * classes + labels, minlength=size * classes).reshape(size, classes)


def _purity(counts: Ints) -> Floats:
    """Each cell's size, times 1 less its Gini impurity."""
    return np.asarray((counts**2).sum(1) / np.maximum(counts.sum(1), 1))


def _promise(rows: Sensed, labels: Ints, is_bit: Bits, rng: np.random.Generator) -> Floats:
    """The chance that each column is tried: more for one that tells something on its own."""
    classes, gains = np.eye(labels.max() + 1)[labels], np.zeros(rows.shape[1])
    for example in rng.integers(len(rows), size=_SCREENINGS):
        upper = ((rows > np.where(is_bit, 0, rows[example])).T @ classes).astype(np.intp)
        total = classes.sum(0, keepdims=True).astype(np.intp)
        gains = np.maximum(gains, _purity(upper) + _purity(total - upper) - _purity(total))
    weights = np.sqrt(np.maximum(gains - SURE, 0)) + min(1, 30 / len(gains))
    return np.asarray(weights / weights.sum())
