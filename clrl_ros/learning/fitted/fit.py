"""The weights and the prior variances of one set of tables."""

import numpy as np

from clrl_ros.learning.fitted.curiosity import Curiosity
from clrl_ros.learning.fitted.evidence import centred
from clrl_ros.learning.fitted.experience import Batch
from clrl_ros.learning.fitted.growth import MAX_TABLE
from clrl_ros.learning.fitted.keys import Keys
from clrl_ros.learning.fitted.layout import Graph, Layout
from clrl_ros.learning.fitted.policy import Policy, salt_of
from clrl_ros.learning.fitted.regression import Regression, Spreads
from clrl_ros.learning.fitted.structure import Structure
from clrl_ros.learning.fitted.tables import Grid, Table
from clrl_ros.learning.fitted.values import Values
from clrl_ros.learning.transition import Floats, Ints

PRIOR = 0.005
OWN = 0.2
STATE_PRIOR = 0.01
NU = 1.0
GROWN_PRIOR = 0.1
TREND_PRIOR = 0.03
SWEEPS = 40
MAX_RATIO = 0.5
GM = 4


def first_prior(table, family):
    if family.startswith('Table'):
        return GROWN_PRIOR
    own = OWN if family.startswith(('own', 'context')) else 1
    return own * (STATE_PRIOR if not table.parts else TREND_PRIOR if table.trend else PRIOR)


class Fit:
    """Tables are taken in order while their weights fit in `max_weights`; the memory has the rest."""

    def __init__(
        self, batch: Batch, structure: Structure, grown: list[Table], max_weights: int
    ) -> None:
        self.batch, self.structure, columns = batch, structure, structure.columns
        families = {**structure.trends(grown), **structure.tables}
        families |= {t: repr(t) for t in grown if t not in families}
        self.grown = grown
        self.memory = structure.memory(list(families))
        self.graph = Graph(batch, columns, self.memory)
        self.families: dict[Table, str] = {}
        self.room = max_weights
        states = self.graph.example[self.graph.pair_state]
        for table, family in families.items():
            inside, cells = table.grid.cells(columns, states)
            levels = structure.actions.levels(table.parts)[self.graph.pair_action[inside]]
            size = len(np.unique(cells * (not table.trend) * structure.actions.size + levels))
            if 0 < size <= min(MAX_TABLE, self.room):
                self.families[table] = family
                self.room -= size
        self.layout = Layout(list(self.families), self.graph, columns, structure.actions)

    def solve(
        self, weights: Floats, gamma: float, ahead: Floats, priors: dict[str, float], spreads: Spreads, passes: int
    ) -> None:
        """Alternate between sweeps of Q iteration and updates of the variances."""
        graph, layout, families = self.graph, self.layout, list(self.families.values())
        self.values = Values(self.batch, graph, weights, gamma, ahead, self.structure.contexts)
        first = {family: first_prior(table, family) for table, family in self.families.items()}
        self.priors = {family: priors.get(family, prior) for family, prior in first.items()}
        self.spreads = spreads
        for _ in range(passes):
            variances = layout.by_weight([self.priors[family] for family in families])
            self.regression = Regression(graph, layout, self.values.counts, variances, self.spreads)
            self.solution = self.values.sweep(layout, self.regression, SWEEPS)
            scatter = weights @ centred(self.values.targets(), weights, graph.pair) ** 2
            self.spreads = self.regression.better_spreads(self.solution, scatter)
            squares, freedom = {f: NU * p for f, p in first.items()}, dict.fromkeys(first, NU)
            determined = self.regression.freedom
            for family, span in zip(families, layout.spans, strict=True):
                squares[family] += float((self.solution.weights[span] ** 2).sum())
                freedom[family] += float(determined[span].sum())
            # A slow state's targets hold its own value, so its weight would confirm itself.
            most = np.inf if self.structure.whole.deterministic or graph.states <= 150 * self.structure.whole.small else MAX_RATIO * self.spreads.noise
            self.spreads = self.spreads._replace(state=min(self.spreads.state, most))
            self.priors = {family: min(squares[family] / freedom[family], GM * most) for family in first}

    def errors(self) -> Floats:
        """What the tables leave of each record's target."""
        return self.values.targets() - (self.layout.design @ self.solution.weights)[self.graph.pair]  # type: ignore[no-any-return]

    def needless(self) -> list[Table]:
        """The grown tables that no longer earn their place."""
        tables = self.layout.tables
        grown = [index for index, table in enumerate(tables) if self.families[table].startswith('Table')]
        return [tables[index] for index in self.regression.needless(self.solution, grown)]

    def _keys(self, grid: Grid, rows: Ints) -> Keys:
        return self.structure.columns.key(grid.names, rows) + salt_of(grid)

    def _state_keys(self) -> Keys:
        graph = self.graph
        rows = [graph.example[graph.context == context] for context in range(len(self.memory))]
        return np.concatenate([self._keys(*item) for item in zip(self.memory, rows, strict=True)])

    def policy(self, unit: float) -> Policy:
        """The views of the tables and the memory, with rewards in their own unit again."""
        graph, layout, solution, spreads = self.graph, self.layout, self.solution, self.regression.spreads
        counts, priors = self.values.counts, self.regression.priors
        # A weight's doubt is its variance were all other weights known; an untried one keeps its prior.
        known = priors - 1 / (1 / priors + layout.design.power(2).T @ counts / spreads.noise)
        view_priors = np.zeros((len(layout.view_example), 1))
        for table, span in zip(layout.tables, layout.spans, strict=True):
            gain = 1.0
            for name in table.grid.variables if table.trend else ():
                gain = gain * np.take(self.structure.lexicon.levels(name), self.structure.columns[name][layout.view_example[layout.views[table.grid]]])
            view_priors[layout.views[table.grid], 0] += priors[span.start] * gain**2
        tries, remembered = np.zeros((2, graph.states, layout.actions.size))
        tries[graph.pair_state, graph.pair_action] = counts
        remembered[graph.pair_state, graph.pair_action] = solution.pair
        weights = np.concatenate([layout.by_view(solution.weights), remembered + solution.state[:, None]])
        doubts = np.concatenate(
            [np.maximum(view_priors - layout.variance_by_view(known), 0), 1 / (1 / spreads.pair + tries / spreads.noise)]
        )
        confidences = 1 - doubts / np.concatenate([view_priors + 1e-12, np.full((graph.states, 1), spreads.pair)])
        keys = [self._keys(grid, layout.view_example[views]) for grid, views in layout.views.items()]
        all_keys = np.concatenate([*keys, self._state_keys()])
        order, grids = np.argsort(all_keys), [*layout.views, *self.memory]
        return Policy(
            self.structure.lexicon.restricted({name for grid in grids for name in grid.names}),
            grids,
            all_keys[order],
            *(np.pad(array[order].astype(np.float32), ((0, 1), (0, 0))) for array in (weights, doubts, confidences.clip(0, 1))),
            unit * self.values.means,
            unit * self.values.scales,
        )

    def curiosity(self) -> Curiosity:
        """Plan the novelty of the memory's states."""
        graph, actions = self.graph, self.layout.actions.size
        legal = np.ones((graph.states, actions), bool)
        if graph.node_legal is not None:
            legal[graph.node_state] = graph.node_legal
        pairs = (graph.pair_state * actions + graph.pair_action)[graph.pair]
        targets = np.where(self.batch.terminated, -1, graph.node_state[graph.node])
        retry = 0.01 if self.structure.deterministic else RETRY
        return Curiosity.of(self._state_keys(), legal, pairs, targets, self.values.weights, retry)


RETRY = 3.0
