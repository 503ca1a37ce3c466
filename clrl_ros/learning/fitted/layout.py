"""The experience as the tables see it: states, tried pairs, and the weights that each one uses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from clrl_ros.learning.fitted.experience import Batch
from clrl_ros.learning.fitted.keys import crossed, examples, numbered
from clrl_ros.learning.fitted.reading import CONTEXT, Columns
from clrl_ros.learning.fitted.tables import Actions, Grid, Table
from clrl_ros.learning.transition import Bits, Floats, Ints


def incidence(rows: list[Ints], columns: list[Ints], shape: tuple[int, int], data: Any = None) -> Any:
    """The sparse matrix with ones at the listed places."""
    at = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array((np.ones(len(at[0])) if data is None else np.concatenate(data), at), shape)


class Graph:
    """The states that the memory tells apart, and the transitions between them.

    A *pair* is a state with an action tried there. A *node* is a next state with its legal mask.
    """

    def __init__(self, batch: Batch, columns: Columns, memory: Sequence[Grid]) -> None:
        state = np.zeros(columns.size, np.intp)
        self.states = 0
        for grid in memory:
            inside = np.flatnonzero(columns[CONTEXT] == grid.guard[0][1])
            cells = numbered(columns.key(grid.variables, inside))
            state[inside] = self.states + cells
            self.states += cells.max(initial=-1) + 1
        self.example = examples(state)
        self.context = columns[CONTEXT][self.example].astype(np.intp)
        self.pair = crossed(state[: batch.size], batch.action)
        first = examples(self.pair)
        self.pair_state, self.pair_action = state[first], batch.action[first]
        self.node = state[batch.size :]
        self.node_state = np.arange(self.states)
        self.node_legal: Bits | None = None
        masks = batch.records['next_legal']
        if masks.min() < 255:
            for byte in masks.T:
                self.node = crossed(self.node, byte)
            first = examples(self.node)
            self.node_state = state[batch.size + first]
            self.node_legal = batch.legal('next_legal', first)

    def best(self, values: Floats) -> Floats:
        """The highest value of a legal action at each node."""
        if self.node_legal is not None:
            values = np.where(self.node_legal, values[self.node_state], -np.inf)
        return np.asfortranarray(values).max(1)  # type: ignore[no-any-return]


class Layout:
    """Numbers the views and the weights of some tables. Only what was tried has a weight."""

    def __init__(
        self, tables: Sequence[Table], graph: Graph, columns: Columns, actions: Actions
    ) -> None:
        self.tables, self.actions = list(tables), actions
        self.views: dict[Grid, slice] = {}
        view_of: dict[Grid, Ints] = {}
        states, views, example = [], [], []
        count = 0
        for grid in dict.fromkeys(table.grid for table in tables):
            inside, cells = grid.cells(columns, graph.example)
            view_of[grid] = np.full(graph.states, -1)
            view_of[grid][inside] = cells
            states.append(inside)
            views.append(count + cells)
            example.append(graph.example[inside[examples(cells)]])
            self.views[grid] = slice(count, count := count + len(example[-1]))
        self.view_example = np.concatenate(example)
        self.membership = incidence(states, views, (graph.states, count))

        self.spans: list[slice] = []
        pairs, weights, slots, slot_weights, pair_gains, slot_gains = [], [], [], [], [], []
        size = 0
        for grid, parts, trend in tables:
            levels, view, span = actions.levels(parts), view_of[grid][graph.pair_state], self.views[grid]
            inside = np.flatnonzero(view >= 0)
            view, level = view[inside], levels[graph.pair_action[inside]]
            gain = np.ones(span.stop - span.start)
            for name in grid.variables if trend else ():
                gain *= np.take(columns.lexicon.levels(name), columns[name][self.view_example[span]])
            owner = np.arange(len(gain)) * (not trend)
            weight = crossed(owner[view], level)
            first = examples(weight)
            index = np.full((len(gain), levels.max() + 1), -1)
            index[owner[view[first]], level[first]] = np.arange(len(first))
            index = index[owner][:, levels].ravel()
            slot = np.flatnonzero(index >= 0)
            pairs.append(inside)
            weights.append(size + weight)
            pair_gains.append(gain[view])
            slots.append(span.start * actions.size + slot)
            slot_weights.append(size + index[slot])
            slot_gains.append(gain[slot // actions.size])
            self.spans.append(slice(size, size := size + len(first)))
        self.design = incidence(pairs, weights, (len(graph.pair_state), size), pair_gains)
        self._spread = incidence(slots, slot_weights, (count * actions.size, size), slot_gains)

    def variance_by_view(self, variances: Floats) -> NDArray[np.float64]:
        """The same for variances."""
        return (self._spread.power(2) @ variances).reshape(-1, self.actions.size)  # type: ignore[no-any-return]

    def by_view(self, weights: Floats) -> NDArray[np.float64]:
        """Sum the weights into one value for each view and action."""
        return (self._spread @ weights).reshape(-1, self.actions.size)  # type: ignore[no-any-return]

    def by_weight(self, per_table: Sequence[float]) -> Floats:
        """Repeat a figure of each table for each of its weights."""
        return np.repeat(per_table, [span.stop - span.start for span in self.spans])
