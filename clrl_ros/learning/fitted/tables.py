"""Tables of views, and the parts of actions that they are crossed with."""

from functools import cache
from typing import NamedTuple

import numpy as np

from clrl_ros.learning.fitted.keys import crossed
from clrl_ros.learning.fitted.reading import CONTEXT, Columns
from clrl_ros.protocol.names import parts_of, value_of, variable_of
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Floats, Ints

MAX_TABLE = 320
"""A table that needs more weights than this gets none; the memory stands in for it."""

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

    def applies(self, context: int) -> bool:
        """Whether it can hold in a context."""
        return dict(self.guard).get(CONTEXT, context) == context

    def crossed(self, *variables: str) -> 'Grid':
        """The grid with more variables."""
        return Grid(self.guard, tuple(sorted({*self.variables, *variables})))

    def gains(self, columns: Columns, rows: Ints) -> Floats:
        """The product of the levels of its variables in some observations."""
        levels = [np.take(columns.lexicon.levels(v), columns[v][rows]) for v in self.variables]
        return np.prod(levels, axis=0)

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
    trend: bool = False
    """Whether the views share one weight, each scaled by the levels of its variables."""


class Family(NamedTuple):
    """Tables of one family share the prior variance of their weights, which starts at `prior`."""

    name: str
    prior: float


class PartLevels:
    """The parts of the actions. PartLevels whose names show no parts are their own single part."""

    def __init__(self, schema: Schema) -> None:
        split = [
            {variable_of(part): value_of(part) or '' for part in parts_of(name)}
            for name in schema.actions
        ]
        self.names = sorted(split[0])
        if len(self.names) > 1 and all(sorted(parts) == self.names for parts in split):
            values = [[parts[name] for parts in split] for name in self.names]
            self.parts = [np.unique(part, return_inverse=True)[1] for part in values]
        else:
            self.names, self.parts = [''], [np.arange(len(split))]
        self.size, self._schema, self._split = len(split), schema, split
        self.levels = cache(self._levels)

    def _levels(self, parts: tuple[int, ...]) -> Ints:
        """Each action's numbered combination of some parts."""
        levels = np.zeros(self.size, np.intp)
        for part in parts:
            levels = crossed(levels, self.parts[part])
        return levels

    def label(self, part: int, action: int) -> str:
        """The name of one part of an action."""
        if len(self.parts) == 1:
            return self._schema.actions[action]
        return f'{self.names[part]}={self._split[action][self.names[part]]}'

    def tables(self, grid: Grid) -> list[Table]:
        """A grid's table that all actions share, and its table for each part."""
        return [Table(grid), *(Table(grid, (part,)) for part in range(len(self.parts)))]
