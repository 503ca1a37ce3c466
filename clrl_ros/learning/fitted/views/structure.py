"""The tables that every refit starts from, before any are grown."""

import math
from collections.abc import Iterable
from itertools import combinations

import numpy as np

from clrl_ros.learning.fitted.views.batch import Batch
from clrl_ros.learning.fitted.views.causes import Hindsight, infer_context
from clrl_ros.learning.fitted.views.lexicon import CONTEXT, FOCUS, Lexicon
from clrl_ros.learning.fitted.views.recurring import find_state
from clrl_ros.learning.fitted.views.tables import Family, Grid, Table
from clrl_ros.protocol.names import group_of

MAX_CONTEXTS = 48
MAX_PAIRED_PARTS = 8
STATE_PRIOR, ACTION_PRIOR = 0.01, 0.005
OWN, PAIR, TREND, AHEAD = 0.2, 4.0, 6.0, 30.0
"""Multiples of those prior variances: for a context's departure from a shared table, for a table
of two causes, for a trend, and for a table of the values that actions lead to."""
MAX_AHEAD, MAX_TRENDS = 64, 12


class Structure:
    """The contexts, the causes of events in each, and the tables that follow from them."""

    def __init__(self, batch: Batch, previous: Lexicon) -> None:
        self.batch, self.lexicon = batch, batch.lexicon
        self.actions = batch.inputs.parts
        self._set_context(previous)
        self.contexts = len(self.lexicon.contexts) + 1
        self.causes = [
            Hindsight(batch, np.flatnonzero(inside)).causes()
            for inside in batch.columns[CONTEXT][: batch.size] == np.arange(self.contexts)[:, None]
        ]
        self.state = find_state(batch)
        self.tables: dict[Table, Family] = {}
        self._add_roots()
        self._add_causes()
        self._add_trends()

    def within(self, context: int, variables: Iterable[str] = ()) -> Grid:
        """The grid of some variables in one context."""
        return Grid(((CONTEXT, context),) if self.lexicon.context else ()).crossed(*variables)

    def is_valid(self, table: Table) -> bool:
        """Whether a table of the previous refit still means the same."""
        known = {*self.lexicon.variables, *self.lexicon.focus, *[CONTEXT] * self._same_context}
        return known.issuperset(table.grid.names)

    def states(self, tables: Iterable[Table]) -> list[Grid]:
        """For each context, the grid of all variables that matter there.

        Those that actions affect are among them if their values recur, or if no cause is known.
        """
        grids, used = [], {table.grid for table in tables}
        for context, causes in enumerate(self.causes):
            own = [grid for grid in used if dict(grid.guard).get(CONTEXT, context) == context]
            names = {name for grid in own for name in grid.names} - {CONTEXT}
            if (self.state.recurs or not causes) and (self.batch.columns[CONTEXT] == context).any():
                names.update(self.state.variables)
            found = self.lexicon.finest(self.lexicon.resolve(names, context))
            grids.append(Grid(((CONTEXT, context),), found))
        return grids

    def _set_context(self, previous: Lexicon) -> None:
        """The schema's context, or else an inferred one. Known contexts keep their numbers."""
        lexicon, columns, inputs = self.lexicon, self.batch.columns, self.batch.inputs
        names = [
            name
            for name, item in lexicon.variables.items()
            if item.kind == 'sensed'
            and any(group_of(inputs.names[at]) in inputs.schema.context for at in item.columns)
        ]
        names = names or [name for name in previous.context if name in lexicon.variables]
        names = names or infer_context(self.batch)
        self._same_context = names == previous.context
        known = previous.contexts if self._same_context else []
        firsts = np.sort(np.unique(columns.key(names, slice(None)), return_index=True)[1])
        seen = [[int(columns[name][row]) for name in names] for row in firsts]
        lexicon.context = names
        lexicon.contexts = (known + [own for own in seen if own not in known])[:MAX_CONTEXTS]
        del columns[CONTEXT]

    def _add(self, tables: Iterable[Table], family: str, share: float = 1.0) -> None:
        for table in tables:
            name = f'{family} {len(table.grid.variables)} {len(table.parts)}'
            prior = share * (ACTION_PRIOR if table.parts else STATE_PRIOR)
            self.tables.setdefault(table, Family(name, prior))

    def _add_roots(self) -> None:
        """The actions alone and by context, and each part with the group of the same name."""
        actions = self.actions
        self._add(Grid().tables(actions), 'root')
        for context in range(self.contexts - 1):
            self._add(self.within(context).tables(actions), 'context', OWN)
        if len(actions.names) <= MAX_PAIRED_PARTS:
            pairs = combinations(range(len(actions.names)), 2)
            self._add([Table(Grid(), pair) for pair in pairs], 'root')
        for item in self.lexicon.variables.values():
            if item.kind == 'sensed' and item.group and item.group in actions.names:
                grid, part = Grid((), (item.name,)), actions.names.index(item.group)
                self._add([Table(grid), Table(grid, (part,))], f'part {item.role}')

    def _add_trends(self) -> None:
        """A slope along each ordered variable, such as a range in bins, if they are few.

        Where signs or comparisons explain the events, slopes only add noise.
        """
        variables = self.lexicon.variables
        causes = {name for names in self.causes for name in names}
        if causes and not any(variables[name].levels for name in causes):
            return
        ordered = [name for name, item in variables.items() if item.levels]
        for name in ordered if len(ordered) <= MAX_TRENDS else ():
            tables = Grid((), (name,)).tables(self.actions)
            self._add([table._replace(is_trend=True) for table in tables], f'trend {name}', TREND)

    def _add_causes(self) -> None:
        """Tables of each context's causes, and of their roles, which contexts share.

        Where commands act late, each has one more, of the values that an action will lead to.
        """
        variables = self.lexicon.variables
        signs = {item.source: item.name for item in variables.values() if item.kind == 'sign'}
        chosen = [list(dict.fromkeys(signs.get(x, x) for x in names)) for names in self.causes]
        roles: dict[str, list[str]] = {}
        for context, names in enumerate(chosen):
            for item in variables.values() if names else ():
                if item.role and item.group == variables[names[0]].group:
                    roles.setdefault(FOCUS + item.role, [''] * self.contexts)[context] = item.name
        self.lexicon.focus = {
            role: names for role, names in sorted(roles.items()) if sum(map(bool, names)) > 1
        }
        inputs, size = self.batch.inputs, self.lexicon.size
        commands = [name for name, item in variables.items() if item.group == inputs.action_group]
        for context, names in enumerate(chosen):
            alias = {sources[context]: role for role, sources in self.lexicon.focus.items()}
            for subset in [*combinations(names, 1), *combinations(names, 2)]:
                grid = self.within(context, subset)
                if all(name in alias for name in subset):
                    self._add(grid.tables(self.actions), 'own', OWN)
                    grid = Grid().crossed(*(alias[name] for name in subset))
                self._add(grid.tables(self.actions), 'cause', PAIR ** (len(subset) - 1))
                if inputs.memory.delay and math.prod(map(size, grid.variables)) <= MAX_AHEAD:
                    self._add([Table(grid.crossed(*commands), (), grid.variables)], 'ahead', AHEAD)
