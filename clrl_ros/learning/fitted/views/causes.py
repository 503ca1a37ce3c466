"""What brings about rewards, endings and changes of context.

These tests never use learned values, in which a slow distractor would confirm itself. They use
hindsight: what is sensed just after a rare event tells its cause sooner than what came before.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clrl_ros.learning.experience.keys import crossed, numbered
from clrl_ros.learning.fitted.views.batch import Batch, Candidate, candidates_of
from clrl_ros.learning.fitted.views.evidence import Screen, centred, log_odds
from clrl_ros.learning.fitted.views.lexicon import CONTEXT
from clrl_ros.protocol.transition import Floats, Ints

MAX_CAUSES = 4
SHORTLIST = 3
SUBSTANTIAL = 0.05
BAR = 2.0
STICKY = 0.06
"""A variable may be a context if it leaves each of its values less often than this."""


def _standardised(events: Iterable[NDArray[Any]]) -> list[Floats]:
    """Each kind of event that varies, unless it only repeats an earlier one."""
    found: list[Floats] = []
    for event in events:
        if event.min() != event.max():
            event = (event - event.mean()) / event.std()
            if all(abs(np.mean(event * other)) < 0.99 for other in found):
                found.append(event)
    return found


def _substantial(event: Floats, cells: Ints, finer: Ints, odds: float) -> bool:
    """Whether a split removes a fair share of the variance or, for rare events, of the log loss."""
    before, after = (centred(event, np.ones(len(event)), split).var() for split in (cells, finer))
    kurtosis = np.mean(event**4)
    log_loss = len(event) / kurtosis * (1 + np.log(kurtosis))
    return bool(after < (1 - SUBSTANTIAL) * before or odds > SUBSTANTIAL * log_loss)


class Hindsight:
    """A search of what was sensed just after each of some records."""

    def __init__(self, batch: Batch, rows: Ints) -> None:
        self.batch, self.rows, lexicon = batch, batch.searched(rows), batch.lexicon
        self.weights = np.ones(len(self.rows))
        usable = [item for item in lexicon.variables.values() if item.kind in ('sensed', 'sign')]
        self.candidates = candidates_of([v for v in usable if v.name not in lexicon.context])

    @cached_property
    def _screen(self) -> tuple[Screen, Floats]:
        """The screen, and each candidate's cost: every kind is as likely, whatever its number."""
        screen = self.batch.screen(self.candidates, self.rows + self.batch.size)
        kinds = crossed(np.array(list(map(len, self.candidates))), np.minimum(screen.sizes, 3))
        return screen, np.log(np.bincount(kinds)[kinds] * (kinds.max() + 1))

    def best(self, event: Floats, cells: Ints, barred: str = '') -> tuple[float, int]:
        """The candidate that best explains an event within some cells, and its log odds."""
        screen, cost = self._screen
        cost = np.where([barred in names for names in self.candidates], np.inf, cost)
        whole, single = screen.scores(np.arange(len(cells)), event, self.weights, cells)
        np.maximum.at(whole, screen.owner, single.max(0))
        return max(
            (log_odds(event, self.weights, cells, screen.splits[index]) - cost[index], index)
            for index in np.argsort(2 * cost - whole, kind='stable')[:SHORTLIST]
        )

    def causes(self) -> Candidate:
        """Pick, one after another, the variables that explain each kind of event; or guess some."""
        batch, rows = self.batch, self.rows
        if not len(rows) or not self.candidates:
            return ()
        ended = batch.terminated[rows]
        # A change that undoes the last one, or that the next one undoes, is a fault of sensing.
        before, after = np.split(batch.columns[CONTEXT], 2)
        lasts = (np.roll(before, 1) != after) & (np.roll(after, -1) != before)
        moved = ~ended & batch.changed(CONTEXT, rows) & lasts[rows]
        certain: list[str] = []
        guesses: list[tuple[float, Candidate]] = []
        for event in _standardised([batch.reward[rows], ended, moved]):
            cells = np.zeros(len(rows), np.intp)
            while len(certain) < MAX_CAUSES and cells.max() <= len(rows) // 8:
                odds, best = self.best(event, cells)
                finer = crossed(cells, self._screen[0].splits[best])
                if odds < BAR or not _substantial(event, cells, finer, odds):
                    guesses.append((odds, self.candidates[best]))
                    break
                certain += [name for name in self.candidates[best] if name not in certain]
                cells = finer
                if len(self.candidates[best]) > 1:
                    break
        return tuple(certain) or max(guesses, default=(0, ()))[1]


def infer_context(batch: Batch) -> list[str]:
    """For a schema with no context: a few-valued variable that changes rarely, and for a reason."""
    search, slow = Hindsight(batch, np.flatnonzero(~batch.terminated)), []
    sources = {item.source for item in batch.lexicon.variables.values()}
    for name, item in batch.lexicon.variables.items() if len(search.rows) > 100 else ():
        if item.kind == 'sensed' and len(item.labels) <= 7 and name not in sources:
            changed = batch.changed(name, search.rows)
            cells = numbered(batch.columns[name][search.rows])
            if 0 < (np.bincount(cells, changed) / np.bincount(cells)).max() < STICKY:
                slow.append((changed.mean(), name, cells, changed))
    for _, name, cells, changed in sorted(slow, key=lambda item: item[:2])[:3]:
        if search.best(_standardised([changed])[0], cells, name)[0] > BAR + np.log(len(slow)):
            return [name]
    return []
