"""Numbering the views and the weights of some tables, and the sparse maps between them."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from clrl_ros.learning.fitted.keys import crossed, examples
from clrl_ros.learning.fitted.views.graph import Graph
from clrl_ros.learning.fitted.views.reading import Columns
from clrl_ros.learning.fitted.views.tables import MAX_TABLE, Grid, PartLevels, Table
from clrl_ros.protocol.transition import Floats, Ints

_Block = tuple[Ints, Ints, Floats]


def _matrix(blocks: Iterable[_Block], shape: tuple[int, int]) -> Any:
    rows, columns, entries = map(np.concatenate, zip(*blocks))
    return sparse.csr_array((entries, (rows, columns)), shape)


class GridViews(NamedTuple):
    """A grid's first view, its view of each state (-1 for none), and an observation of each."""

    start: int
    of_state: Ints
    example: Ints


class Layout:
    """Only what was tried has a weight. Add all tables before asking for a map."""

    def __init__(self, graph: Graph, columns: Columns, actions: PartLevels) -> None:
        self.graph, self.columns, self.actions = graph, columns, actions
        self.views: dict[Grid, GridViews] = {}
        self.spans: dict[Table, slice] = {}
        self.size = self.view_count = 0
        self._design: list[_Block] = []
        self._spread: list[_Block] = []
        self._reach: list[_Block] = []

    def _views_of(self, grid: Grid) -> GridViews:
        inside, cells = grid.cells(self.columns, self.graph.example)
        of_state = np.full(self.graph.states, -1)
        of_state[inside] = cells
        return GridViews(self.view_count, of_state, self.graph.example[inside[examples(cells)]])

    def add(self, table: Table, limit: int) -> None:
        """Give a table its weights, unless it is too large or would take `size` past the limit."""
        graph, levels = self.graph, self.actions.levels(table.parts)
        views = self.views.get(table.grid) or self._views_of(table.grid)
        pairs = np.flatnonzero(views.of_state[graph.pair_state] >= 0)
        view, level = views.of_state[graph.pair_state[pairs]], levels[graph.pair_action[pairs]]
        every = np.arange(len(views.example))
        owner = every * (not table.trend)
        weight = crossed(owner[view], level)
        first = examples(weight)
        if not 0 < len(first) <= min(MAX_TABLE, limit - self.size):
            return
        if table.grid not in self.views:
            self.views[table.grid] = views
            self.view_count += len(every)
        gain = table.grid.gains(self.columns, views.example) if table.trend else np.ones(len(every))
        index = np.full((len(every), levels.max() + 1), -1)
        index[owner[view[first]], level[first]] = self.size + np.arange(len(first))
        index = index[owner][:, levels].ravel()
        slots, width = np.flatnonzero(index >= 0), self.actions.size
        self._design.append((pairs, self.size + weight, gain[view]))
        self._spread.append((views.start * width + slots, index[slots], gain[slots // width]))
        self._reach.append((views.start + every, np.full(len(every), self.size), gain**2))
        self.spans[table] = slice(self.size, self.size + len(first))
        self.size += len(first)

    @cached_property
    def design(self) -> Any:
        """From the weights to the value of each pair."""
        return _matrix(self._design, (len(self.graph.pair_state), self.size))

    @cached_property
    def membership(self) -> Any:
        """From the views to the states in which they are active."""
        blocks = (
            (states, views.start + views.of_state[states], np.ones(len(states)))
            for views in self.views.values()
            for states in [np.flatnonzero(views.of_state >= 0)]
        )
        return _matrix(blocks, (self.graph.states, self.view_count))

    @cached_property
    def _to_views(self) -> Any:
        return _matrix(self._spread, (self.view_count * self.actions.size, self.size))

    def by_view(self, weights: Floats) -> Any:
        """Sum the weights into one value for each view and action."""
        return (self._to_views @ weights).reshape(-1, self.actions.size)

    def variances(self, priors: Floats, posteriors: Floats) -> tuple[Floats, Floats]:
        """Each view's prior variance, and its posterior one by action; what is untried keeps it."""
        prior = (_matrix(self._reach, (self.view_count, self.size)) @ priors)[:, None]
        learned = (self._to_views.power(2) @ (priors - posteriors)).reshape(-1, self.actions.size)
        return prior, np.maximum(prior - learned, 0)
