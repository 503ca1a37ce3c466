"""Growing tables and single views where the errors of the present ones show a pattern."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from clrl_ros.learning.fitted.causes import candidates_of, screen_of, search_rows
from clrl_ros.learning.fitted.evidence import centred, held_out_gain, log_odds
from clrl_ros.learning.fitted.experience import Batch
from clrl_ros.learning.fitted.keys import crossed, examples
from clrl_ros.learning.fitted.reading import CONTEXT, MAX_CONTEXTS, Columns
from clrl_ros.learning.fitted.tables import Actions, Grid, Table
from clrl_ros.learning.transition import Floats, Ints

ROUNDS = 5
SHORTLIST = 10
MAX_PARENTS = 40
MAX_ORDER = 8
MAX_TABLE = 320
"""A table with more weights than this is left to the memory."""
BAR = 2.0
NOVEL_STATE = 3.0
SUBSTANTIAL = 0.003
BLOCKS = 5


class Proposal(NamedTuple):
    """A table that refines a parent, the log of the number of its rivals, and its Gaussian score."""

    score: float
    cost: float
    parent: Table
    table: Table


class Growth:
    """A search on the standardised errors that the tables leave before the memory has its say."""

    def __init__(
        self, batch: Batch, columns: Columns, actions: Actions, errors: Floats, weights: Floats
    ) -> None:
        self.columns, self.actions, lexicon = columns, actions, columns.lexicon
        self.rows = search_rows(np.arange(batch.size), columns)
        self.action = batch.action[self.rows]
        self.errors, self.weights = errors[self.rows], weights[self.rows]
        self.candidates = candidates_of([v for v in lexicon.variables.values() if v.name not in lexicon.context or len(lexicon.contexts) == MAX_CONTEXTS])
        self.candidates += [(name,) for name in (CONTEXT, *lexicon.focus)]
        self.screen = screen_of(self.candidates, columns, self.rows)

    def cells(self, table: Table) -> tuple[Ints, Ints]:
        """The searched rows that a table covers, and the numbered weight that each one uses."""
        inside, cells = table.grid.cells(self.columns, self.rows)
        return inside, crossed(cells, self.actions.levels(table.parts)[self.action[inside]])

    def size(self, table: Table) -> int:
        """The number of weights that a table needs."""
        return int(self.cells(table)[1].max(initial=-1)) + 1

    def holds(self, table: Table) -> bool:
        """Whether each variable of a table that is left to the memory still tells something."""
        grid, parts, _ = table
        for name in grid.variables:
            rest = Table(Grid(grid.guard, tuple(v for v in grid.variables if v != name)), parts)
            if self._margin(Proposal(0, -BAR, rest, table)) <= 0:
                return False
        return self.size(table) > MAX_TABLE

    def grow(self, tables: list[Table], remembered: list[Table], room: int, rng: np.random.Generator) -> list[Table]:
        """New tables with at most `room` weights in all, not counting those left to the memory."""
        grown: list[Table] = []
        parents = list(dict.fromkeys(self._parents([*tables, *remembered])))
        roots = [parent for parent in parents if parent.grid == Grid() and len(parent.parts) < 2]
        others = [parent for parent in parents if parent not in roots]
        parents = roots + [others[i] for i in rng.permutation(len(others))[:MAX_PARENTS]]
        rivals = len(parents)
        for _ in range(ROUNDS):
            known = {*tables, *grown}
            used = {name for table in known for name in table.grid.names}
            proposals = [
                proposal
                for parent in parents
                for proposal in self._proposals(parent, used, rivals)
                if proposal.table not in known and proposal.score > 2 * proposal.cost
            ]
            shortlist = sorted(proposals, key=lambda p: 2 * p.cost - p.score)[:SHORTLIST]
            accepted = []
            margins = [(self._margin(proposal), proposal) for proposal in shortlist]
            for margin, proposal in sorted(margins, reverse=True):
                table = proposal.table
                if margin > 0 and table not in known and self._margin(proposal) > 0:
                    family = [t for t in dict.fromkeys([table, Table(table.grid)]) if t not in known]
                    size = sum(size for size in map(self.size, family) if size <= MAX_TABLE)
                    if size <= room:
                        inside, cells = self.cells(table)
                        self.errors[inside] = centred(
                            self.errors[inside], self.weights[inside], cells, 0.5
                        )
                        room -= size
                        known.update(family)
                        accepted += family
            if not accepted:
                break
            grown += accepted
            parents = list(dict.fromkeys([*self._parents(accepted), *roots]))
        return grown

    def _parents(self, tables: Iterable[Table]) -> Iterator[Table]:
        """Each table with and without each part of the action, and single views less a condition."""
        for grid, parts, _ in tables:
            yield from (Table(grid, parts), Table(grid))
            if len(self.actions.parts) == 1:
                yield Table(grid, (0,))
            if len(grid.guard) > 1 and not grid.variables:
                for condition in grid.guard:
                    yield Table(Grid(tuple(c for c in grid.guard if c != condition)), parts)

    def _proposals(self, parent: Table, used: set[str], rivals: int) -> Iterator[Proposal]:
        """The best tables and single views that add one candidate, or one part, to a parent."""
        grid, screen = parent.grid, self.screen
        inside, cells = self.cells(parent)
        size = cells.max(initial=0) + 1
        if len(inside) < 2 * size + 2 or size * len(screen.owner) > 2_000_000:
            return
        errors, weights = self.errors[inside], self.weights[inside]
        for part in set(range(len(self.actions.parts))) - set(parent.parts):
            finer = crossed(cells, self.actions.parts[part][self.action[inside]])
            left = [weights @ centred(errors, weights, split) ** 2 for split in (cells, finer)]
            score = (left[0] - left[1]) / (left[0] + 1e-9) * weights.sum() - 1.5 * (finer.max() + 1 - size)
            table = Table(grid, tuple(sorted((*parent.parts, part))))
            yield Proposal(score, np.log(rivals * len(self.actions.parts)), parent, table)
        if len(grid.names) >= MAX_ORDER:
            return
        whole, single = screen.scores(inside, errors, weights, cells)
        familiar = np.array([used.issuperset(names) for names in self.candidates])
        cost = np.log(np.where(familiar, familiar.sum(), len(familiar)) * (rivals if grid.names else 2))
        cost[[not set(names).isdisjoint(grid.names) for names in self.candidates]] = np.inf
        cost += NOVEL_STATE * ~familiar * (not parent.parts)
        for index in np.argsort(2 * cost - whole, kind='stable')[:3]:
            table = Table(Grid(grid.guard, tuple(self.columns.lexicon.finest(grid.crossed(*self.candidates[index]).variables))), parent.parts)
            yield Proposal(whole[index], cost[index], parent, table)

        views = grid.cells(self.columns, self.rows)[1]
        by_view = np.zeros((views.max() + 1, single.shape[1]), np.float32)
        np.add.at(by_view, views[examples(cells)], single)
        cost = (cost + np.log(len(by_view) * screen.sizes))[screen.owner]
        view, mark = np.unravel_index((by_view - 2 * cost).argmax(), by_view.shape)
        if cost[mark] < np.inf:
            row = self.rows[inside[examples(views)[view]]]
            guard = (*grid.guard, *((name, int(self.columns[name][row])) for name in grid.variables))
            index = screen.owner[mark]
            row = self.rows[(screen.splits[index] == screen.value[mark]).argmax()]
            added = ((name, int(self.columns[name][row])) for name in self.candidates[index])
            conditions = dict(sorted((*guard, *added)))
            finest = self.columns.lexicon.finest(list(conditions))
            table = Table(Grid(tuple((name, conditions[name]) for name in finest)), parent.parts)
            narrow = Table(Grid(tuple(sorted(guard))), parent.parts)
            yield Proposal(by_view[view, mark], cost[mark], narrow, table)

    def _margin(self, proposal: Proposal) -> float:
        """By how much the count likelihood clears the bar; negative if the gain is trifling."""
        inside, cells = self.cells(proposal.parent)
        covered, finer = self.cells(proposal.table)
        split = np.zeros(len(self.rows), np.intp)
        split[covered] = finer + 1
        errors, weights, split = self.errors[inside], self.weights[inside], split[inside]
        errors, era = centred(errors, weights, cells), inside * BLOCKS // len(self.rows)
        gain = held_out_gain(errors, weights, crossed(cells, split), era)
        if gain < max(SUBSTANTIAL * weights @ errors**2, 1e-4 * self.weights.sum()):
            return -1.0
        return log_odds(errors, weights, cells, split) - proposal.cost - BAR
