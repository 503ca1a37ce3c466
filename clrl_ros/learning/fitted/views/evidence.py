"""Whether splitting some cells of experience explains their errors.

`Screen` ranks thousands of splits with a Gaussian score. That score takes one rare event for a
huge effect, so `log_odds` has the last word, with a count likelihood.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import betaln, xlogy

from clrl_ros.learning.experience.keys import crossed, examples, numbered
from clrl_ros.protocol.transition import Floats, Ints

_CONCENTRATIONS = np.array([[2.0], [12.0], [72.0]])
_PRIOR_COUNTS = np.array([[1], [8], [64]])
_SHRINKAGE = 4.0
_FLAT = 1e-6


def centred(errors: Floats, weights: Floats, cells: Ints, prior: float = 0.0) -> Floats:
    """The errors less their cell's mean, which `prior` pseudo-counts shrink towards zero."""
    totals = np.bincount(cells, weights) + prior + 1e-12
    return errors - (np.bincount(cells, weights * errors) / totals)[cells]


def held_out_means(
    values: Floats, weights: Floats, cells: Ints, blocks: Ints, guess: Any = 0, prior: Any = 1
) -> Floats:
    """Each row's cell mean in the other blocks of time, shrunk to `guess` by `prior` counts."""
    own = crossed(cells, blocks)
    sums, counts = (
        np.bincount(cells, terms)[cells] - np.bincount(own, terms)[own]
        for terms in (weights * values, weights)
    )
    return np.asarray((sums + prior * guess) / (counts + prior))


def held_out_gain(errors: Floats, weights: Floats, cells: Ints, blocks: Ints) -> float:
    """The squared error saved by predicting each block of time from the others.

    A slow distractor explains errors by marking stretches of time, and that does not carry over.
    """
    guesses = held_out_means(errors, weights, cells, blocks, prior=_PRIOR_COUNTS)
    return float((guesses * (2 * errors - guesses) @ weights).max())


def _log_mean_exp(terms: Floats) -> Any:
    return np.logaddexp.reduce(terms) - np.log(len(terms))


def log_odds(errors: Floats, weights: Floats, cells: Ints, split: NDArray[Any]) -> float:
    """The log Bayes factor for `split` changing the mean error within the numbered cells.

    A cell's errors are mapped onto [0, 1] and counted as binomial trials of the same variance.
    Either many parts differ a little from their cell, or one part differs freely.
    """
    size = cells.max(initial=0) + 1
    low, high = np.full(size, np.inf), np.full(size, -np.inf)
    np.minimum.at(low, cells, errors)
    np.maximum.at(high, cells, errors)
    varied = (high - low > _FLAT)[cells]
    if not varied.any():
        return 0.0
    cells, weights = cells[varied], weights[varied]
    share = (errors[varied] - low[cells]) / (high - low)[cells]
    cells = numbered(cells)
    total = np.bincount(cells, weights)
    mean = (np.bincount(cells, weights * share) / total).clip(1e-9, 1 - 1e-9)
    variance = np.bincount(cells, weights * (share - mean[cells]) ** 2) / total
    trials = mean * (1 - mean) / (variance + 1e-12)

    parts = crossed(cells, split[varied])
    owner = cells[examples(parts)]
    p, scale = mean[owner], trials[owner]
    hits = np.bincount(parts, weights * share) * scale
    misses = np.bincount(parts, weights * (1 - share)) * scale
    proper = (np.bincount(owner) > 1)[owner]
    if not proper.any():
        return 0.0

    def null(hits: Floats, misses: Floats) -> Floats:
        return hits * np.log(p) + misses * np.log1p(-p)

    a, b = _CONCENTRATIONS * scale * p, _CONCENTRATIONS * scale * (1 - p)
    gains = proper * (betaln(a + hits, b + misses) - betaln(a, b) - null(hits, misses))
    by_cell = np.stack([np.zeros(len(total)), *(np.bincount(owner, gain) for gain in gains)])
    many = _log_mean_exp(by_cell).sum()

    rest = np.maximum(total[owner] * scale * np.stack([p, 1 - p]) - [hits, misses], 0)
    rest_gain = xlogy(rest, rest / (rest.sum(0) + 1e-12)).sum(0) - null(*rest)
    one = _log_mean_exp((betaln(1 + hits, 1 + misses) - null(hits, misses) + rest_gain)[proper])
    return float(_log_mean_exp(np.array([many, one])))


class Screen:
    """Candidate splits of the same rows, each given as a column of small values."""

    def __init__(self, splits: Sequence[NDArray[Any]]) -> None:
        self.splits = np.array(splits)
        values = [np.flatnonzero(np.bincount(split)) for split in splits]
        self.sizes = np.array(list(map(len, values)))
        self.owner, self.value = np.repeat(range(len(splits)), self.sizes), np.concatenate(values)
        marks = self.splits[self.owner] == self.value[:, None].astype(self.splits.dtype)
        self._marks = np.ascontiguousarray(marks.T).astype(np.float32)

    def scores(
        self, rows: Ints, errors: Floats, weights: Floats, cells: Ints
    ) -> tuple[Floats, Floats]:
        """Score each split as a whole, and each of its values alone in each cell."""
        size, errors = cells.max() + 1, centred(errors, weights, cells)
        total, squares = np.bincount(cells, weights), np.bincount(cells, weights * errors**2)
        variance = (squares + 2 * squares.sum() / total.sum() + _FLAT**2) / (total + 2)
        counts, sums = (
            sparse.csr_array((terms, (cells, rows)), (size, len(self._marks)), 'f4') @ self._marks
            for terms in (weights, weights * errors / variance[cells] ** 0.5)
        )
        spread = np.maximum(counts * (1 - counts / total[:, None].astype(np.float32)), 0)
        cost, squared = np.log1p(spread / _SHRINKAGE), sums * sums
        whole = (squared / (counts + _SHRINKAGE)).sum(0) - 0.5 * cost.sum(0)
        return np.bincount(self.owner, whole).astype(float), squared / (spread + 1) - cost
