"""The tables that every refit starts from, before any are grown."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from clrl_ros.learning.fitted.views.batch import Batch
from clrl_ros.learning.fitted.views.causes import Hindsight, infer_context
from clrl_ros.learning.fitted.views.reading import CONTEXT, FOCUS, Columns, Lexicon
from clrl_ros.learning.fitted.views.repeatable import whole_state
from clrl_ros.learning.fitted.views.tables import Family, Grid, PartLevels, Table
from clrl_ros.learning.fitted.views.variables import find_variables
from clrl_ros.protocol.names import group_of
from clrl_ros.protocol.transition import Floats

MAX_PAIRED_PARTS = 8
MAX_TRENDS = 8
STATE_PRIOR, ACTION_PRIOR, TREND_PRIOR = 0.01, 0.005, 0.03
OWN = 0.2
"""The prior variance of a context's departure from a shared table, over that of the table."""


def _family(name: str, table: Table, share: float = 1.0) -> Family:
    prior = STATE_PRIOR if not table.parts else TREND_PRIOR if table.trend else ACTION_PRIOR
    order = f'{len(table.grid.variables)} {len(table.parts)} {table.trend}'
    return Family(f'{name} {order}', share * prior)


class Structure:
    """The variables and the contexts, the causes in each context, and the tables that follow."""

    def __init__(self, batch: Batch, previous: Lexicon, weights: Floats, since: int) -> None:
        schema, variables = batch.schema, find_variables(batch.schema, batch.observations)
        self.actions = PartLevels(batch.parts)
        self.lexicon = Lexicon({variable.name: variable for variable in variables})
        self.columns = columns = Columns(self.lexicon, batch.observations)
        columns.set_context([], [])
        declared = [
            item.name
            for item in variables
            if item.kind == 'sensed'
            and any(group_of(schema.features[bit]) in schema.context for bit in item.bits)
        ]
        inferred = [name for name in previous.context if name in self.lexicon.variables]
        context = declared or inferred or infer_context(batch, columns, weights)
        self._same_context = context == previous.context
        columns.set_context(context, previous.contexts if self._same_context else [])
        self.contexts = len(self.lexicon.contexts) + 1
        self.causes = [
            Hindsight(batch, columns, np.flatnonzero(inside), weights).causes()
            for inside in columns[CONTEXT][: batch.size] == np.arange(self.contexts)[:, None]
        ]
        self.whole = whole_state(batch, columns, since)
        self.tables: dict[Table, Family] = {}
        self._add_roots()
        self._add_causes()

    def within(self, context: int, variables: Iterable[str] = ()) -> Grid:
        """The grid of some variables in one context."""
        return Grid(((CONTEXT, context),) if self.lexicon.context else ()).crossed(*variables)

    def _add(self, grid: Grid, name: str, share: float = 1.0) -> None:
        tables = self.actions.tables(grid)
        if len(grid.variables) == 1 and self.lexicon.levels(grid.variables[0]):
            tables += [table._replace(trend=True) for table in tables if table.parts]
        for table in tables:
            self.tables.setdefault(table, _family(name, table, share))

    def _add_roots(self) -> None:
        """The actions alone and by context, and each part with the group of the same name."""
        self._add(Grid(), 'root')
        for context in range(self.contexts - 1):
            self._add(self.within(context), 'context', OWN)
        if len(self.actions.parts) <= MAX_PAIRED_PARTS:
            for pair in combinations(range(len(self.actions.parts)), 2):
                table = Table(Grid(), pair)
                self.tables[table] = _family('root', table)
        for item in self.lexicon.variables.values():
            if item.kind == 'sensed' and item.group and item.group in self.actions.names:
                for parts in (), (self.actions.names.index(item.group),):
                    table = Table(Grid((), (item.name,)), parts)
                    self.tables[table] = _family(f'part {item.role}', table)

    def _add_causes(self) -> None:
        """Tables of each context's causes, and of their roles, which contexts share."""
        variables = self.lexicon.variables
        signs = {item.source: item.name for item in variables.values() if item.kind == 'sign'}
        chosen = [[signs.get(name, name) for name in causes.variables] for causes in self.causes]
        roles: dict[str, list[str]] = {}
        for context, names in enumerate(chosen):
            for item in variables.values() if names else ():
                if item.role and item.group == variables[names[0]].group:
                    roles.setdefault(FOCUS + item.role, [''] * self.contexts)[context] = item.name
        self.lexicon.focus = {
            role: names for role, names in sorted(roles.items()) if sum(map(bool, names)) > 1
        }
        for context, names in enumerate(chosen):
            alias = {sources[context]: role for role, sources in self.lexicon.focus.items()}
            names = list(dict.fromkeys(names))
            for subset in [*combinations(names, 1), *combinations(names, 2)]:
                if all(name in alias for name in subset):
                    self._add(Grid().crossed(*(alias[name] for name in subset)), 'cause')
                    self._add(self.within(context, subset), 'own', OWN)
                else:
                    self._add(self.within(context, subset), 'cause')

    def trends(self, grown: list[Table]) -> dict[Table, Family]:
        """A trend along each graded quantity that a table looks at, or that the robot sways."""
        names = {name for table in [*self.tables, *grown] for name in table.grid.names}
        names.update(self.whole.variables if len(self.whole.variables) <= MAX_TRENDS else ())
        sources = {self.lexicon.source(name) or name for name in names}
        return {
            trend: _family(f'trend {name}', trend)
            for name, item in self.lexicon.variables.items()
            if item.graded and name in sources
            for table in self.actions.tables(Grid((), (name,)))
            for trend in [table._replace(trend=True)]
        }

    def valid(self, table: Table) -> bool:
        """Whether a table of the previous model still means the same."""
        known = {*self.lexicon.variables, *self.lexicon.focus, *[CONTEXT] * self._same_context}
        return known.issuperset(table.grid.names)

    def memory(self, tables: Iterable[Table]) -> list[Grid]:
        """For each context, the grid of all variables that matter there.

        Where the world is deterministic or small, or no cause is known, the whole state matters.
        """
        grids, whole, used = [], self.whole, {table.grid for table in tables}
        for context, causes in enumerate(self.causes):
            names = {name for grid in used if grid.applies(context) for name in grid.names}
            enough = not causes.certain or set(causes.variables) <= set(whole.variables)
            wanted = whole.deterministic or (whole.small and enough) or not causes.variables
            if wanted and (self.columns[CONTEXT] == context).any():
                names.update(whole.variables)
            found = self.lexicon.finest(self.lexicon.resolve(names - {CONTEXT}, context))
            grids.append(Grid(((CONTEXT, context),), found))
        return grids
