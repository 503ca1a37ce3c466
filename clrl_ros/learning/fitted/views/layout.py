"""Numbering the views and the weights of some tables, and the sparse maps between them."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from clrl_ros.learning.experience.keys import examples
from clrl_ros.learning.fitted.views.graph import Graph
from clrl_ros.learning.fitted.views.model import CountModel
from clrl_ros.learning.fitted.views.tables import MAX_TABLE, Grid, Table
from clrl_ros.protocol.transition import Floats, Ints

_Block = tuple[Ints, Ints, Floats]
"""The rows, the columns and the values of some entries of a matrix."""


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

    def __init__(self, graph: Graph) -> None:
        self.graph, self.columns, self.actions = (
            graph,
            graph.batch.columns,
            graph.batch.inputs.parts,
        )
        self.views: dict[Grid, GridViews] = {}
        self.spans: dict[Table, slice] = {}
        self.size = self.view_count = 0
        self._model, self._blocks = CountModel(graph.batch), list[_Block]()

    def _views_of(self, grid: Grid) -> GridViews:
        inside, cells = grid.cells(self.columns, self.graph.example)
        of_state = np.full(self.graph.states, -1)
        of_state[inside] = cells
        return GridViews(self.view_count, of_state, self.graph.example[inside[examples(cells)]])

    def add(self, table: Table, limit: int) -> None:
        """Give a table its weights, unless it is too large or would take `size` past the limit."""
        views = self.views.get(table.grid) or self._views_of(table.grid)
        if table.ahead:
            outlook = self._model.outlook(table.ahead, views.example)
            chances = outlook.reshape(-1, outlook.shape[2])
            slots, weights = np.nonzero(chances)
            entries = chances[slots, weights]
        elif table.is_trend:
            (name,), levels = table.grid.variables, table.levels(self.actions)
            along = np.take(
                self.columns.lexicon.variables[name].levels, self.columns[name][views.example]
            )
            slots, weights = np.arange(len(along) * len(levels)), np.tile(levels, len(along))
            entries = np.repeat(along, len(levels))
        else:
            levels, view = table.levels(self.actions), views.of_state[self.graph.pair_state]
            tried = np.zeros((len(views.example) + 1, levels.max() + 1), bool)
            tried[view, levels[self.graph.pair_action]] = True
            index = (tried.cumsum().reshape(tried.shape) * tried)[:-1, levels].ravel()
            slots = np.flatnonzero(index)
            weights, entries = index[slots] - 1, np.ones(len(slots))
        count = int(weights.max(initial=-1)) + 1
        if 0 < count <= min(MAX_TABLE, limit - self.size):
            self.view_count += len(views.example) * (table.grid not in self.views)
            self.views[table.grid] = views
            slots = slots + views.start * self.actions.size
            self._blocks.append((slots, self.size + weights, entries))
            self.spans[table] = slice(self.size, self.size + count)
            self.size += count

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
    def design(self) -> Any:
        """From the weights to the value of each pair."""
        active, width = self.membership[self.graph.pair_state], self.actions.size
        slots = active.indices * width + np.repeat(self.graph.pair_action, np.diff(active.indptr))
        shape = active.shape[0], self.view_count * width
        return sparse.csr_array((active.data, slots, active.indptr), shape) @ self._to_views

    @cached_property
    def _to_views(self) -> Any:
        return _matrix(self._blocks, (self.view_count * self.actions.size, self.size))

    def by_view(self, weights: Floats) -> Any:
        """Sum the weights into one value for each view and action."""
        return (self._to_views @ weights).reshape(-1, self.actions.size)

    def variances(self, priors: Floats, posteriors: Floats) -> tuple[Floats, Floats]:
        """Each view's prior variance, and its posterior one by action; what is untried keeps it."""
        prior, learned = np.zeros((self.view_count, 1)), np.zeros(self.size)
        for table, span in self.spans.items():
            if not (
                table.ahead or table.is_trend
            ):  # Those weights are shared by all views, and soon known.
                start, _, example = self.views[table.grid]
                prior[start : start + len(example)] += priors[span.start]
                learned[span] = priors[span] - posteriors[span]
        return prior, np.maximum(prior - self.by_view(learned), 0)
