"""Fitted Q iteration: regress on one-step targets, again and again."""

import numpy as np
from scipy import sparse

from clrl_ros.learning.fitted.views.graph import Graph
from clrl_ros.learning.fitted.views.layout import Layout
from clrl_ros.learning.fitted.views.regression import Regression, Solution
from clrl_ros.protocol.transition import Floats

SWEEPS, RESCALE_EVERY = 40, 10
TOLERANCE = 3e-4


class Values:
    """Each context is fitted in units of its own targets, so that contexts can share weights."""

    def __init__(self, graph: Graph, weights: Floats, gamma: float, ahead: Floats) -> None:
        batch, contexts = graph.batch, len(graph.grids)
        self.graph, self.weights, self.contexts = graph, weights, contexts
        self.counts = np.bincount(graph.pair, weights).astype(float)
        share = weights / self.counts[graph.pair]
        self._discount = gamma * ~batch.terminated
        self._rewards = np.bincount(graph.pair, share * batch.reward)
        shape = len(self.counts), len(graph.node_state)
        self._moves = sparse.csr_array((share * self._discount, (graph.pair, graph.node)), shape)
        self._pair_context = graph.context[graph.pair_state]
        self.row_context = self._pair_context[graph.pair]
        self._totals = np.bincount(self._pair_context, self.counts, contexts)
        self._best = np.bincount(graph.node, ahead) / np.bincount(graph.node)
        self.means, self.scales = np.zeros(contexts), np.ones(contexts)

    @property
    def ahead(self) -> Floats:
        """The value of each record's next state."""
        return self._best[self.graph.node]

    def targets(self) -> Floats:
        """Each record's standardised one-step target."""
        raw = self.graph.batch.reward + self._discount * self.ahead
        return (raw - self.means[self.row_context]) / self.scales[self.row_context]

    def _centre(self, targets: Floats) -> None:
        sums = np.bincount(self._pair_context, self.counts * targets, self.contexts)
        self.means = (sums + 1e-9 * sums.sum() / self._totals.sum()) / (self._totals + 1e-9)

    def _rescale(self) -> None:
        squares = self.weights * (self.targets() * self.scales[self.row_context]) ** 2
        sums = np.bincount(self.row_context, squares, self.contexts)
        self.scales = np.sqrt((sums + sums.sum() / self._totals.sum()) / (self._totals + 1)) + 1e-7

    def sweep(self, layout: Layout, regression: Regression) -> Solution:
        """Iterate until the values settle, at most `SWEEPS` times."""
        graph, context = self.graph, self._pair_context
        nodes = graph.context[graph.node_state]
        for sweep in range(SWEEPS):
            targets = self._rewards + self._moves @ self._best
            self._centre(targets)
            if sweep % RESCALE_EVERY == 0:
                self._rescale()
            solution = regression.solve((targets - self.means[context]) / self.scales[context])
            table = layout.membership @ layout.by_view(solution.weights)
            table += regression.by_state(solution)
            best = self.means[nodes] + self.scales[nodes] * graph.best(table)
            best = best.clip(targets.min(), targets.max())
            change = self._moves @ (best - self._best) / self.scales[context]
            if np.abs(change).max() < TOLERANCE or sweep == SWEEPS - 1:
                break
            self._best = best
        return solution
