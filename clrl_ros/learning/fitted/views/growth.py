"""Growing tables and single views where the errors of the present ones show a pattern."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from clrl_ros.learning.experience.keys import crossed, examples
from clrl_ros.learning.fitted.views.batch import candidates_of
from clrl_ros.learning.fitted.views.evidence import centred, held_out_gain, log_odds
from clrl_ros.learning.fitted.views.lexicon import CONTEXT
from clrl_ros.learning.fitted.views.structure import MAX_CONTEXTS, Structure
from clrl_ros.learning.fitted.views.tables import MAX_TABLE, Grid, Table
from clrl_ros.protocol.transition import Floats, Ints

ROUNDS = 5
SHORTLIST = 10
MAX_PARENTS = 24
GUESSES = 8
"""Random variables tried as parents, for pairs of which neither tells anything alone."""
MAX_ORDER = 8
MAX_SCREENED = 2_000_000
BAR, NEW_STATE_BAR = 2.0, 3.0
"""Log odds beyond the number of rivals; more for a new variable that no action depends on."""
SUBSTANTIAL = 0.003
BLOCKS = 5


class Proposal(NamedTuple):
    """A table that refines a parent, its Gaussian score, and the log of its number of rivals."""

    score: float
    cost: float
    parent: Table
    table: Table


class Growth:
    """A search on the standardised errors that the tables leave, without the table of states."""

    def __init__(self, structure: Structure, errors: Floats, weights: Floats, rows: Ints) -> None:
        batch, lexicon = structure.batch, structure.lexicon
        self.columns, self.actions = batch.columns, structure.actions
        self.rows = batch.searched(rows)
        self.action = batch.action[self.rows]
        self.errors, self.weights = errors[self.rows], weights[self.rows]
        covered = lexicon.context if len(lexicon.contexts) < MAX_CONTEXTS else []
        variables = [item for name, item in lexicon.variables.items() if name not in covered]
        self.candidates = candidates_of(variables) + [(name,) for name in (CONTEXT, *lexicon.focus)]
        self._sensed = [item.name for item in variables if item.kind == 'sensed']
        self._users: dict[str, list[int]] = {}
        for index, names in enumerate(self.candidates):
            for name in names:
                self._users.setdefault(name, []).append(index)
        self.screen = batch.screen(self.candidates, self.rows)

    def holds(self, table: Table) -> bool:
        """Whether a table is too large for weights, and each of its variables still matters."""
        guard, variables = table.grid
        rests = [Grid(guard, tuple(v for v in variables if v != name)) for name in variables]
        return self._size(table) > MAX_TABLE and all(
            self._margin(Proposal(0, -BAR, Table(rest, table.parts), table)) > 0 for rest in rests
        )

    def grow(
        self, tables: list[Table], states: list[Grid], room: int, rng: np.random.Generator
    ) -> list[Table]:
        """New tables with at most `room` weights in all, not counting those too large for any."""
        known, grown = set(tables), list[Table]()
        roots = Grid().tables(self.actions)
        others = [t for t in self._parents([*tables, *map(Table, states)]) if t not in roots]
        parents = roots + [others[index] for index in rng.permutation(len(others))[:MAX_PARENTS]]
        if len(self._sensed) <= GUESSES**2:
            for name in rng.permutation(self._sensed)[:GUESSES].tolist():
                parents.append(Table(Grid((), (name,)), (int(rng.integers(len(roots) - 1)),)))
        rivals = len(parents)
        for _ in range(ROUNDS):
            used = {name for table in known for name in table.grid.names}
            familiar = np.array([used.issuperset(names) for names in self.candidates])
            proposals = [
                proposal
                for parent in parents
                for proposal in self._proposals(parent, familiar, rivals)
                if proposal.table not in known and proposal.score > 2 * proposal.cost
            ]
            shortlist = sorted(proposals, key=lambda item: 2 * item.cost - item.score)[:SHORTLIST]
            accepted = []
            for margin, proposal in sorted(((self._margin(p), p) for p in shortlist), reverse=True):
                table = proposal.table
                # An accepted table takes its share of the errors, so the rest are judged again.
                if margin > 0 and table not in known and self._margin(proposal) > 0:
                    family = sorted({table, Table(table.grid)} - known)
                    size = sum(size for size in map(self._size, family) if size <= MAX_TABLE)
                    if size <= room:
                        inside, cells = self._cells(table)
                        errors, weights = self.errors[inside], self.weights[inside]
                        self.errors[inside] = centred(errors, weights, cells, 0.5)
                        room -= size
                        known.update(family)
                        accepted += family
            if not accepted:
                break
            grown += accepted
            parents = [*roots, *self._parents(accepted)]
        return grown

    def _cells(self, table: Table) -> tuple[Ints, Ints]:
        """The searched rows that a table covers, and the numbered weight that each one uses."""
        inside, cells = table.grid.cells(self.columns, self.rows)
        return inside, crossed(cells, table.levels(self.actions)[self.action[inside]])

    def _size(self, table: Table) -> int:
        return int(self._cells(table)[1].max(initial=-1)) + 1

    def _parents(self, tables: Iterable[Table]) -> list[Table]:
        """Each table with and without the action, and each single view less one condition."""
        found = []
        for grid, parts, *_ in tables:
            found += [Table(grid, parts), Table(grid)]
            found += [Table(grid, (0,))] * (len(self.actions.names) == 1)
            for condition in grid.guard if len(grid.guard) > 1 and not grid.variables else ():
                found.append(Table(Grid(tuple(c for c in grid.guard if c != condition)), parts))
        return list(dict.fromkeys(found))

    def _proposals(self, parent: Table, familiar: np.ndarray, rivals: int) -> Iterator[Proposal]:
        """The best tables and single views that add one candidate, or one part, to a parent."""
        grid, (inside, cells) = parent.grid, self._cells(parent)
        size = cells.max(initial=0) + 1
        if len(inside) < 2 * size + 2 or size * len(self.screen.owner) > MAX_SCREENED:
            return
        errors, weights = self.errors[inside], self.weights[inside]
        for part in sorted(set(range(len(self.actions.names))) - set(parent.parts)):
            finer = crossed(cells, self.actions.levels[part][self.action[inside]])
            before, after = (weights @ centred(errors, weights, c) ** 2 for c in (cells, finer))
            score = (1 - after / (before + 1e-9)) * weights.sum() - 1.5 * (finer.max() + 1 - size)
            table = Table(grid, tuple(sorted((*parent.parts, part))))
            yield Proposal(score, np.log(rivals * len(self.actions.names)), parent, table)
        if len(grid.names) >= MAX_ORDER:
            return
        whole, single = self.screen.scores(inside, errors, weights, cells)
        choices = np.where(familiar, familiar.sum(), len(familiar)) * (rivals if grid.names else 2)
        cost = np.log(choices) + NEW_STATE_BAR * ~familiar * (not parent.parts)
        cost[[index for name in grid.names for index in self._users.get(name, ())]] = np.inf
        for index in np.argsort(2 * cost - whole, kind='stable')[:3]:
            variables = self.columns.lexicon.finest([*grid.variables, *self.candidates[index]])
            table = Table(Grid(grid.guard, variables), parent.parts)
            yield Proposal(whole[index], cost[index], parent, table)
        yield self._single_view(parent, cells, single, cost)

    def _single_view(self, parent: Table, cells: Ints, scores: Floats, cost: Floats) -> Proposal:
        """The best of one view of the parent with one value of a candidate."""
        screen, (inside, views) = self.screen, parent.grid.cells(self.columns, self.rows)
        by_view = np.zeros((views.max() + 1, scores.shape[1]), np.float32)
        np.add.at(by_view, views[examples(cells)], scores)
        cost = (cost + np.log(len(by_view) * screen.sizes))[screen.owner]
        view, mark = np.unravel_index((by_view - 2 * cost).argmax(), by_view.shape)

        def values(names: Iterable[str], position: int) -> dict[str, int]:
            return {name: int(self.columns[name][self.rows[position]]) for name in names}

        narrow = values(parent.grid.names, int(inside[examples(views)[view]]))
        index = screen.owner[mark]
        marked = int((screen.splits[index] == screen.value[mark]).argmax())
        both = narrow | values(self.candidates[index], marked)
        guard = tuple((name, both[name]) for name in self.columns.lexicon.finest(list(both)))
        base = Table(Grid(tuple(sorted(narrow.items()))), parent.parts)
        return Proposal(
            float(by_view[view, mark]), cost[mark], base, Table(Grid(guard), parent.parts)
        )

    def _margin(self, proposal: Proposal) -> float:
        """By how much the count likelihood clears the bar; negative if the gain does not last."""
        inside, cells = self._cells(proposal.parent)
        covered, finer = self._cells(proposal.table)
        split = np.zeros(len(self.rows), np.intp)
        split[covered] = finer + 1
        weights, split = self.weights[inside], split[inside]
        errors = centred(self.errors[inside], weights, cells)
        blocks = inside * BLOCKS // len(self.rows)
        gain = held_out_gain(errors, weights, crossed(cells, split), blocks)
        if gain < max(SUBSTANTIAL * weights @ errors**2, 1e-4 * self.weights.sum()):
            return -1.0
        return log_odds(errors, weights, cells, split) - proposal.cost - BAR
