"""What brings about rewards, endings and changes of context.

These tests never use learned values, in which a slow distractor would confirm itself. They use
hindsight: what is sensed just after a rare event tells its cause sooner than what came before.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from clrl_ros.learning.fitted.evidence import Screen, centred, log_odds
from clrl_ros.learning.fitted.experience import Batch
from clrl_ros.learning.fitted.keys import crossed
from clrl_ros.learning.fitted.reading import CONTEXT, Columns
from clrl_ros.learning.fitted.variables import Variable
from clrl_ros.learning.transition import Floats, Ints

MAX_CAUSES = 4
MAX_PAIRED = 6
"""Variables are tried in pairs within groups of up to this many."""
SHORTLIST = 3
SUBSTANTIAL = 0.05
STICKY = 0.1
SEARCH_CELLS = 16_000_000

Candidate = tuple[str, ...]


class Causes(NamedTuple):
    """The variables behind a context's events; unless `certain`, only the best guess."""

    variables: tuple[str, ...] = ()
    certain: bool = False


def candidates_of(variables: Sequence[Variable]) -> list[Candidate]:
    """Each variable alone, and pairs that describe one thing."""
    related: dict[tuple[str, str], list[str]] = {}
    for variable in variables:
        if variable.kind != 'cut' and 2 < len(variable.labels) <= 12:
            related.setdefault((variable.group, variable.kind), []).append(variable.name)
    groups = [names for names in related.values() if len(names) <= MAX_PAIRED]
    return [(item.name,) for item in variables] + [p for g in groups for p in combinations(g, 2)]


def screen_of(candidates: Sequence[Candidate], columns: Columns, rows: Ints) -> Screen:
    """Screen some observations by the candidates."""
    splits = []
    for first, *others in candidates:
        split = columns.sample(first, rows)
        for name in others:
            split = crossed(split, columns.sample(name, rows)).astype(np.uint16)
        splits.append(split)
    return Screen(splits)


def search_rows(rows: Ints, columns: Columns) -> Ints:
    """The latest rows, as many as a search over all features can afford."""
    return rows[-max(2_000, SEARCH_CELLS // (2 * len(columns.observations) + 500)) :]


def _events(batch: Batch, columns: Columns, rows: Ints) -> Iterator[Floats]:
    """Each kind of event that varies, standardised, unless it only repeats an earlier one."""
    context, ended = columns[CONTEXT], batch.terminated[rows]
    earlier: list[Floats] = []
    for event in batch.reward[rows], ended, ~ended & (context[rows] != context[rows + batch.size]):
        if event.min() != event.max():
            event = (event - event.mean()) / event.std()
            if all(abs(np.mean(event * other)) < 0.99 for other in earlier):
                earlier.append(event)
                yield event


def find_causes(batch: Batch, columns: Columns, rows: Ints, weights: Floats) -> Causes:
    """Pick, one after another, the variables whose next values explain the events in some rows."""
    lexicon, rows = columns.lexicon, search_rows(rows, columns)
    events, weights = list(_events(batch, columns, rows)), weights[rows]
    usable = [v for v in lexicon.variables.values() if v.kind != 'cut']
    candidates = candidates_of([item for item in usable if item.name not in lexicon.context])
    if not events or not candidates:
        return Causes()
    screen = screen_of(candidates, columns, rows + batch.size)
    # Each kind of candidate is as likely as another, however many members it has.
    kinds = crossed(np.array([len(item) for item in candidates]), np.minimum(screen.sizes, 3))
    cost = np.log(np.bincount(kinds)[kinds] * (kinds.max() + 1))
    certain: list[str] = []
    guesses: list[tuple[float, Candidate]] = []
    for event in events:
        cells, everything = np.zeros(len(rows), np.intp), np.arange(len(rows))
        while len(certain) < MAX_CAUSES and cells.max() < len(rows) // 8 + 1:
            whole, single = screen.scores(everything, event, weights, cells)
            best_value = np.full(len(candidates), -np.inf)
            np.maximum.at(best_value, screen.owner, single.max(0))
            ranked = np.argsort(2 * cost - np.maximum(whole, best_value), kind='stable')
            odds, best = max(
                (log_odds(event, weights, cells, screen.splits[index]) - cost[index], index)
                for index in ranked[:SHORTLIST]
            )
            finer = crossed(cells, screen.splits[best])
            left = [weights @ centred(event, weights, split) ** 2 for split in (cells, finer)]
            if odds < 2 or left[1] > (1 - SUBSTANTIAL) * left[0]:
                guesses.append((odds, candidates[best]))
                break
            certain += [name for name in candidates[best] if name not in certain]
            cells = finer
            if len(candidates[best]) > 1:
                break
    return Causes(tuple(certain), True) if certain else Causes(max(guesses, default=(0, ()))[1])


def infer_context(batch: Batch, columns: Columns, weights: Floats) -> list[str]:
    """For a schema with no context: the slowest of the few-valued causes, if it is slow."""
    going, variables = np.flatnonzero(~batch.terminated), columns.lexicon.variables
    rates = {
        name: np.mean(columns.sample(name, going) != columns.sample(name, going + batch.size))
        for name, item in variables.items()
        if len(going) > 100 and len(item.labels) <= 7 and item.kind == 'sensed'
    }
    if min(rates.values(), default=1) > STICKY:
        return []
    causes = find_causes(batch, columns, np.arange(batch.size), weights)
    slow = [name for name in causes.variables if causes.certain and rates.get(name, 1) <= STICKY]
    return sorted(slow, key=rates.__getitem__)[:1]
