"""Tables of views, and the parts of actions that they are crossed with."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from clrl_ros.learning.experience.keys import crossed
from clrl_ros.learning.experience.parts import ActionParts
from clrl_ros.learning.fitted.views.lexicon import Columns
from clrl_ros.protocol.transition import Ints

MAX_TABLE = 320
"""A table that needs more weights than this gets none; the table of states stands in for it."""

Conditions = tuple[tuple[str, int], ...]


class Grid(NamedTuple):
    """One view for each combination of the `variables`, wherever the `guard` holds.

    With no variables, it is the single view that the guard spells.
    """

    guard: Conditions = ()
    variables: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """Every variable that it looks at."""
        return (*(name for name, _ in self.guard), *self.variables)

    def crossed(self, *variables: str) -> 'Grid':
        """The grid with more variables."""
        return Grid(self.guard, tuple(sorted({*self.variables, *variables})))

    def tables(self, actions: ActionParts) -> list['Table']:
        """Its table that all actions share, and its table for each part."""
        return [Table(self), *(Table(self, (part,)) for part in range(len(actions.names)))]

    def cells(self, columns: Columns, rows: Ints) -> tuple[Ints, Ints]:
        """The positions in `rows` at which the guard holds, and the numbered cell of each."""
        inside = np.arange(len(rows))
        for name, value in self.guard:
            inside = inside[columns[name][rows[inside]] == value]
        cells = np.zeros(len(inside), np.intp)
        for name in self.variables:
            cells = crossed(cells, columns[name][rows[inside]])
        return inside, cells


class Table(NamedTuple):
    """A weight for each view of a grid and each combination of some parts of the action."""

    grid: Grid = Grid()
    parts: tuple[int, ...] = ()
    ahead: tuple[str, ...] = ()
    """If it has these variables, it has a weight for each of their joint values instead, which
    counts by the chance that the action leads there."""
    is_trend: bool = False
    """Whether the views of its one variable share their weights, each scaled by its level."""

    def levels(self, actions: ActionParts) -> Ints:
        """Each action's numbered combination of the table's parts."""
        parts = (actions.levels[part] for part in self.parts)
        return reduce(crossed, parts, np.zeros(actions.size, np.intp))


class Family(NamedTuple):
    """Tables of one family share the prior variance of their weights, which starts at `prior`."""

    name: str
    prior: float
