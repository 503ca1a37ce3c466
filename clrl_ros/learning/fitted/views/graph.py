"""The stored transitions as a graph over the states that the tables tell apart."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from clrl_ros.learning.experience.keys import crossed, examples, numbered
from clrl_ros.learning.fitted.views.batch import Batch
from clrl_ros.learning.fitted.views.lexicon import CONTEXT
from clrl_ros.learning.fitted.views.tables import Grid
from clrl_ros.protocol.transition import Floats


class Graph:
    """A *pair* is a state with an action tried there; a *node*, a next state with its legal mask.

    `pair` and `node` give those of each record, and `example` an observation of each state.
    """

    def __init__(self, batch: Batch, grids: Sequence[Grid]) -> None:
        self.batch, self.grids, columns = batch, grids, batch.columns
        state = np.zeros(columns.size, np.intp)
        self.states = 0
        for grid in grids:
            inside = np.flatnonzero(columns[CONTEXT] == grid.guard[0][1])
            cells = numbered(columns.key(grid.variables, inside))
            state[inside] = self.states + cells
            self.states += int(cells.max(initial=-1)) + 1
        self.example = examples(state)
        self.context = columns[CONTEXT][self.example].astype(np.intp)
        self.pair = crossed(state[: batch.size], batch.action)
        first = examples(self.pair)
        self.pair_state, self.pair_action = state[first], batch.action[first]
        self.node = reduce(crossed, batch.steps.records['next_legal'].T, state[batch.size :])
        first = examples(self.node)
        self.node_state = state[batch.size + first]
        self.node_legal = batch.steps.take(first).legal('next_')

    def best(self, values: Floats) -> Floats:
        """The highest value of a legal action at each node."""
        return np.asfortranarray(np.where(self.node_legal, values[self.node_state], -np.inf)).max(1)
