"""Bayesian ridge regression of standardised targets on the tables.

The target of a pair is the sum of its tables' weights, of a weight for its state and one for
itself, and of noise. Those last weights may be many, so they are solved in closed form.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from clrl_ros.learning.fitted.views.layout import Layout
from clrl_ros.learning.fitted.views.tables import Table
from clrl_ros.protocol.transition import Floats

CAUTION = 1.0
"""Standard errors taken off an action that is less well known than others in its state."""


class Spreads(NamedTuple):
    """The variances of the noise, and of the weights of single states and for pairs."""

    noise: float = 0.7
    state: float = 0.1
    pair: float = 0.02


class Solution(NamedTuple):
    """The posterior means, and each pair's precision-weighted residual."""

    weights: Floats
    state: Floats
    pair: Floats
    residual: Floats


def _inverse_root(matrix: Floats) -> Floats:
    """The lower triangle R for which RᵀR is the inverse of the matrix."""
    factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError('the regression is singular')
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]


class Regression:
    """Factorised once for given prior variances, then solved for many targets."""

    def __init__(self, layout: Layout, counts: Floats, priors: Floats, spreads: Spreads) -> None:
        self.graph = graph = layout.graph
        self.layout, self.counts = layout, counts
        self.priors, self.spreads = priors, spreads
        self._precision = 1 / (spreads.pair + spreads.noise / counts)
        self._state_precision = np.bincount(graph.pair_state, self._precision, graph.states)
        self._state_variance = 1 / (1 / spreads.state + self._state_precision)
        tries = np.zeros((graph.states, layout.actions.size))
        tries[graph.pair_state, graph.pair_action] = counts
        self.doubts: Floats = 1 / (1 / spreads.pair + tries / spreads.noise)
        """The variance of the weight of each state and action, tried or not."""
        errors = np.sqrt(self.doubts)
        self._caution = CAUTION * (errors.min(1, keepdims=True) - errors)
        design, self._transposed = layout.design, layout.design.T.tocsr()
        pairs = np.arange(len(counts))
        weighted = sparse.csr_array((self._precision, (pairs, pairs))) @ design
        shares = self._precision * self._state_variance[graph.pair_state] ** 0.5
        shape = graph.states, len(pairs)
        pooled = sparse.csr_array((shares, (graph.pair_state, pairs)), shape) @ design
        gram = (self._transposed @ weighted - pooled.T.tocsr() @ pooled).toarray()
        gram[np.diag_indices(len(gram))] += 1 / priors
        self._root = _inverse_root(gram)
        variances = np.einsum('ij,ij->j', self._root, self._root)
        self.freedom: Floats = np.clip(1 - variances / priors, 0, 1)
        """The share of each weight that the data determine, rather than the prior."""

    def _whitened(self, targets: Floats) -> Floats:
        state = self.graph.pair_state
        sums = np.bincount(state, self._precision * targets, self.graph.states)
        return self._precision * (targets - (self._state_variance * sums)[state])

    def solve(self, targets: Floats) -> Solution:
        """Fit the mean target of each pair."""
        half = blas.dtrmv(self._root, self._transposed @ self._whitened(targets), lower=True)
        weights = blas.dtrmv(self._root, half, lower=True, trans=1)
        residual = self._whitened(targets - self.layout.design @ weights)
        state = self.spreads.state * np.bincount(self.graph.pair_state, residual, self.graph.states)
        return Solution(weights, state.astype(float), self.spreads.pair * residual, residual)

    def by_state(self, solution: Solution) -> Floats:
        """The weight of each state and action, less where it is less well known."""
        weights = self._caution + solution.state[:, None]
        weights[self.graph.pair_state, self.graph.pair_action] += solution.pair
        return weights

    def better_spreads(self, solution: Solution, scatter: float) -> Spreads:
        """MacKay's evidence update; `scatter` is the sum of squares within the pairs."""
        old, counts, state = self.spreads, self.counts, self.graph.pair_state
        left = max(1 - self.freedom.sum() / len(counts), 0.05)
        trace = left * self._precision * (1 - self._precision * self._state_variance[state])
        state_freedom = left * (self._state_precision * self._state_variance).sum()
        noise_freedom = np.maximum(counts - 1, 0).sum() + old.noise * (trace / counts).sum()
        noise_squares = scatter + old.noise**2 * (solution.residual**2 / counts).sum()
        first = Spreads()
        return Spreads(
            max(float((noise_squares + 0.05) / (noise_freedom + 0.1)), 1e-6),
            float((solution.state @ solution.state + first.state) / (state_freedom + 1)),
            float((solution.pair @ solution.pair + first.pair) / (old.pair * trace.sum() + 1)),
        )

    def needless(self, solution: Solution, tables: list[Table]) -> list[Table]:
        """Drop, worst first, those of the last tables that the evidence is against."""
        spans = {table: self.layout.spans[table] for table in tables}
        start = min((span.start for span in spans.values()), default=len(self.priors))
        spans = {table: slice(at.start - start, at.stop - start) for table, at in spans.items()}
        weights, priors = solution.weights[start:].copy(), self.priors[start:]
        covariance = self._root[start:, start:].T @ self._root[start:, start:]

        def log_odds(table: Table) -> float:
            span = spans[table]
            block, own = covariance[span, span], weights[span]
            occam = np.linalg.slogdet(block / priors[span])[1]
            return float(own @ np.linalg.solve(block, own) + occam) / 2

        dropped = []
        for odds, table in sorted((log_odds(table), table) for table in spans):
            if odds < 1 and log_odds(table) < 1:
                span = spans[table]
                gain = np.linalg.solve(covariance[span, span], covariance[span]).T
                weights -= gain @ weights[span]
                covariance -= gain @ covariance[span]
                dropped.append(table)
        return dropped
