"""The tables that every refit starts from, before any are grown."""

from itertools import combinations

import numpy as np

from clrl_ros.learning.fitted.causes import Hindsight, infer_context
from clrl_ros.learning.fitted.experience import Batch
from clrl_ros.learning.fitted.reading import CONTEXT, FOCUS, Columns, Lexicon
from clrl_ros.learning.fitted.repeatable import whole_state
from clrl_ros.learning.fitted.tables import Actions, Grid, Table
from clrl_ros.learning.fitted.variables import find_variables
from clrl_ros.learning.schema import group_of
from clrl_ros.learning.transition import Floats

MAX_PAIRED_PARTS = 8
MAX_TRENDS = 8


class Structure:
    """The variables and the contexts, the causes in each context, and the tables that follow.

    `tables` gives each table's family: tables of one family share their prior variance.
    """

    def __init__(self, batch: Batch, previous: Lexicon, weights: Floats, since: int) -> None:
        schema = batch.schema
        self.actions = Actions(schema)
        variables = find_variables(schema, batch.observations)
        self.lexicon = Lexicon({variable.name: variable for variable in variables})
        self.columns = columns = Columns(self.lexicon, batch.observations)
        columns.set_context([], [])
        context = [
            item.name
            for item in variables
            if item.kind == 'sensed'
            and any(group_of(schema.features[bit]) in schema.context for bit in item.bits)
        ] or [name for name in previous.context if name in self.lexicon.variables] or infer_context(batch, columns, weights)
        self.same_context = context == previous.context
        columns.set_context(context, previous.contexts if self.same_context else [])
        self.contexts = len(self.lexicon.contexts) + 1
        self.causes = [
            Hindsight(batch, columns, np.flatnonzero(inside), weights).causes()
            for inside in columns[CONTEXT][: batch.size] == np.arange(self.contexts)[:, None]
        ]
        self.whole = whole_state(batch, columns, since)
        self.deterministic = self.whole.exact
        self.tables: dict[Table, str] = {}
        self._add_roots()
        self._add_causes()

    def _guard(self, context: int) -> Grid:
        return Grid(((CONTEXT, context),) if self.lexicon.context else ())

    def _add(self, grid: Grid, kind: str) -> None:
        for table in self.actions.tables(grid):
            self.tables.setdefault(table, f'{kind} {len(grid.variables)} {len(table.parts)}')
            if len(grid.variables) == 1 and table.parts and self.lexicon.levels(grid.variables[0]):
                self.tables.setdefault(table._replace(trend=True), f'{kind} trend')

    def trends(self, grown: list[Table]) -> dict[Table, str]:
        """A trend along each finely graded quantity that some table looks at."""
        names = {name for table in [*self.tables, *grown] for name in table.grid.names}
        names.update(self.whole.variables if len(self.whole.variables) <= MAX_TRENDS else ())
        sources = sorted({name.partition(' from ')[0] for name in names})
        return {
            table._replace(trend=True): f'trend {name} {len(table.parts)}'
            for name in sources
            if len(self.lexicon.levels(name)) > 4
            for table in self.actions.tables(Grid((), (name,)))
        }

    def _add_roots(self) -> None:
        """The actions alone and by context, and each part with the group of the same name."""
        self._add(Grid(), 'root')
        for context in range(self.contexts - 1):
            self._add(self._guard(context), 'context')
        if len(self.actions.parts) <= MAX_PAIRED_PARTS:
            for parts in combinations(range(len(self.actions.parts)), 2):
                self.tables[Table(Grid(), parts)] = 'root 0 2'
        for item in self.lexicon.variables.values():
            if item.kind == 'sensed' and item.group in self.actions.names:
                grid, part = Grid((), (item.name,)), self.actions.names.index(item.group)
                self.tables[Table(grid)] = f'part 0 {item.role}'
                self.tables[Table(grid, (part,))] = f'part 1 {item.role}'

    def _add_causes(self) -> None:
        """Tables of each context's causes, and of their roles, which contexts share."""
        variables = self.lexicon.variables
        chosen = [
            [f'{name} sign' if f'{name} sign' in variables else name for name in causes.variables]
            for causes in self.causes
        ]
        roles: dict[str, list[str]] = {}
        for context, names in enumerate(chosen):
            for item in variables.values() if names else ():
                if item.group == variables[names[0]].group:
                    roles.setdefault(FOCUS + item.role, [''] * self.contexts)[context] = item.name
        self.lexicon.focus = {
            role: names for role, names in sorted(roles.items()) if sum(map(bool, names)) > 1
        }
        for context, names in enumerate(chosen):
            alias = {sources[context]: role for role, sources in self.lexicon.focus.items()}
            names = list(dict.fromkeys(names))
            for subset in [*combinations(names, 1), *combinations(names, 2)]:
                shared = all(name in alias for name in subset)
                if shared:
                    self._add(Grid().crossed(*(alias[name] for name in subset)), 'cause')
                self._add(self._guard(context).crossed(*subset), 'own' if shared else 'cause')

    def valid(self, table: Table) -> bool:
        """Whether a table of the previous model still means the same."""
        known = {*self.lexicon.variables, *self.lexicon.focus}
        return all(name in known or (name == CONTEXT and self.same_context) for name in table.grid.names)

    def memory(self, tables: list[Table]) -> list[Grid]:
        """For each context, the grid of all variables that matter there.

        Where the world is deterministic, or nothing is known yet, that is the whole state.
        """
        grids = []
        for context, causes in enumerate(self.causes):
            names = {name for grid, *_ in tables if grid.applies(context) for name in grid.names}
            whole = self.whole
            within = not causes.certain or set(causes.variables) <= set(whole.variables)
            wanted = whole.deterministic or (whole.small and within) or not causes.variables
            if wanted and (self.columns[CONTEXT] == context).any():
                names.update(whole.variables)
            found = self.lexicon.finest(self.lexicon.resolve(names - {CONTEXT}, context))
            grids.append(Grid(((CONTEXT, context),), tuple(sorted(found))))
        return grids
