"""Fitting one set of tables, and turning the result into a policy."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from clrl_ros.learning.experience.keys import Keys
from clrl_ros.learning.fitted.views.estimate import ViewValues, salt_of
from clrl_ros.learning.fitted.views.evidence import centred
from clrl_ros.learning.fitted.views.graph import Graph
from clrl_ros.learning.fitted.views.layout import Layout
from clrl_ros.learning.fitted.views.novelty import Novelty
from clrl_ros.learning.fitted.views.regression import Regression, Spreads
from clrl_ros.learning.fitted.views.structure import Structure
from clrl_ros.learning.fitted.views.tables import Family, Grid, Table
from clrl_ros.learning.fitted.views.values import Values
from clrl_ros.protocol.transition import Floats, Ints

GROWN_PRIOR = 0.1
MAX_STATE_SPREAD, MAX_PRIOR = 0.5, 2.0
"""Bounds on prior variances, in units of the noise's, where states do not recur. The target of a
slowly changing state is mostly its own value, which would otherwise pass for evidence."""


class Start(NamedTuple):
    """Where a fit starts: the value after each record, and the variances."""

    ahead: Floats
    priors: dict[str, float]
    spreads: Spreads


class Fit:
    """Tables get weights in order while there is room; a quarter of it is kept for grown ones."""

    def __init__(self, structure: Structure, grown: list[Table], room: int) -> None:
        self.batch, self.structure, given = structure.batch, structure, structure.tables
        grown = [table for table in grown if table not in given]
        self.states = structure.states([*given, *grown])
        self.graph = Graph(self.batch, self.states)
        self.layout = layout = Layout(self.graph)
        for table in [*given, *grown]:
            layout.add(table, room * 3 // 4 if table in given else room)
        self.grown = [table for table in grown if table in layout.spans]
        self._families = [given.get(t) or Family(repr(t), GROWN_PRIOR) for t in layout.spans]

    def solve(self, weights: Floats, gamma: float, start: Start) -> Start:
        """Run Q iteration, then update the variances; return where the next fit may start."""
        graph, layout = self.graph, self.layout
        self.values = Values(graph, weights, gamma, start.ahead)
        priors = np.repeat(
            [start.priors.get(*family) for family in self._families],
            [span.stop - span.start for span in layout.spans.values()],
        )
        self.regression = Regression(layout, self.values.counts, priors, start.spreads)
        self.solution = self.values.sweep(layout, self.regression)
        scatter = weights @ centred(self.values.targets(), weights, graph.pair) ** 2
        spreads = self.regression.better_spreads(self.solution, float(scatter))
        unit = np.inf if self.structure.state.recurs else spreads.noise
        return Start(
            self.values.ahead,
            {name: min(prior, MAX_PRIOR * unit) for name, prior in self._better_priors().items()},
            spreads._replace(state=min(spreads.state, MAX_STATE_SPREAD * unit)),
        )

    def _better_priors(self) -> dict[str, float]:
        """MacKay's evidence update, with each family's first prior counted as one weight."""
        squares = dict(self._families)
        freedom = dict.fromkeys(squares, 1.0)
        for (name, _), span in zip(self._families, self.layout.spans.values()):
            squares[name] += float((self.solution.weights[span] ** 2).sum())
            freedom[name] += float(self.regression.freedom[span].sum())
        return {name: squares[name] / freedom[name] for name in squares}

    def errors(self) -> Floats:
        """What the tables leave of each record's target."""
        fitted: Floats = self.layout.design @ self.solution.weights
        return self.values.targets() - fitted[self.graph.pair]

    def _keys(self, grids: Iterable[Grid], rows: Iterable[Ints], first: int) -> Keys:
        key = self.batch.columns.key
        placed = enumerate(zip(grids, rows), first)
        return np.concatenate([key(grid.names, at) + salt_of(n) for n, (grid, at) in placed])

    def _state_keys(self) -> Keys:
        graph = self.graph
        rows = [graph.example[graph.context == context] for context in range(len(self.states))]
        return self._keys(self.states, rows, len(self.layout.views))

    def policy(self, unit: float) -> ViewValues:
        """The views of the tables and of the states, with values in the rewards' own unit."""
        layout, regression, spreads = self.layout, self.regression, self.regression.spreads
        # A weight's doubt is what its variance would be if all other weights were known.
        precision = layout.design.power(2).T @ self.values.counts / spreads.noise
        priors, doubts = layout.variances(
            regression.priors, 1 / (1 / regression.priors + precision)
        )
        keys = self._keys(layout.views, (views.example for views in layout.views.values()), 0)
        all_keys = np.concatenate([keys, self._state_keys()])
        order, grids = np.argsort(all_keys), [*layout.views, *self.states]

        def joined(tables: Floats, states: Floats) -> np.ndarray:
            return np.pad(np.concatenate([tables, states])[order].astype('f4'), ((0, 1), (0, 0)))

        return ViewValues(
            self.structure.lexicon.restricted({name for grid in grids for name in grid.names}),
            grids,
            all_keys[order],
            joined(layout.by_view(self.solution.weights), regression.by_state(self.solution)),
            joined(doubts, regression.doubts),
            joined(1 - doubts / (priors + 1e-12), 1 - regression.doubts / spreads.pair).clip(0, 1),
            unit * self.values.means,
            unit * self.values.scales,
        )

    def novelty(self) -> Novelty:
        """Plan the novelty of the states."""
        graph, actions = self.graph, self.layout.actions.size
        legal = np.ones((graph.states, actions), bool)
        legal[graph.node_state] = graph.node_legal
        pairs = (graph.pair_state * actions + graph.pair_action)[graph.pair]
        targets = np.where(self.batch.terminated, -1, graph.node_state[graph.node])
        return Novelty.plan(self._state_keys(), legal, pairs, targets, self.structure.state.luck)
