"""How much untried ground lies beyond each action, planned on the transitions seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clrl_ros.learning.fitted.keys import Keys
from clrl_ros.protocol.transition import Bits, Floats, Ints

REACH = 0.95
FAMILIAR, FAMILIAR_IF_EXACT = 3.0, 0.01
"""The tries after which an action's novelty has fallen to a quarter."""
WORK_PER_STEP = 1_500
MAX_WORK = 100_000
"""Larger graphs are planned on at refits only."""

_BY_STATE = {'tries': 0, 'fresh': 0, 'ahead': 0, 'legal': True}
_BY_MOVE = {'pairs': 0, 'targets': 0, 'weights': 1}


@dataclass
class Curiosity:
    """Novelty is 1 for an untried action, less for one that leads to such, and 0 once all is known.

    Row 0 stands for the end of an episode. The arrays may be longer than what they hold.
    """

    states: Keys
    tries: Floats
    fresh: NDArray[np.float32]
    """The tries since the last refit."""
    ahead: Floats
    legal: Bits
    pairs: Ints
    targets: Ints
    weights: Floats
    familiar: Floats

    def __post_init__(self) -> None:
        self._rows = dict(zip(self.states.tolist(), range(len(self.states))))
        self._moves = len(self.pairs)

    @classmethod
    def plan(
        cls, states: Keys, legal: Bits, pairs: Ints, targets: Ints, weights: Floats, exact: bool
    ) -> 'Curiosity':
        """Plan on weighted moves from `state * actions + action` to a state, or to -1, the end."""
        legal = np.concatenate([np.zeros((1, legal.shape[1]), bool), legal])
        moves, index = np.unique(pairs * len(legal) + targets + 1, return_inverse=True)
        pairs, weights = (
            moves // len(legal) + legal.shape[1],
            np.bincount(index, weights).astype(float),
        )
        curiosity = cls(
            np.concatenate([np.zeros(1, np.uint64), states]),
            np.bincount(pairs, weights, legal.size).astype(float).reshape(legal.shape),
            np.zeros(legal.shape, np.float32),
            np.zeros(legal.shape),
            legal,
            pairs,
            moves % len(legal),
            weights,
            np.array(FAMILIAR_IF_EXACT if exact else FAMILIAR),
        )
        for _ in range(int(np.clip(1e6 / (legal.size + len(moves)), 3, 40))):
            curiosity.sweep()
        return curiosity

    @classmethod
    def blank(cls, actions: int) -> 'Curiosity':
        """Nothing tried yet."""
        none: Any = np.zeros(0, np.intp)
        legal = np.zeros((0, actions), bool)
        return cls.plan(none.astype(np.uint64), legal, none, none, none, exact=False)

    def trimmed(self) -> 'Curiosity':
        """The same plan, in arrays that are no longer than what they hold."""
        return replace(
            self,
            states=np.array(list(self._rows), np.uint64),
            **{name: getattr(self, name)[: len(self._rows)] for name in _BY_STATE},
            **{name: getattr(self, name)[: self._moves] for name in _BY_MOVE},
        )

    def _enlarge(self, fills: dict[str, Any]) -> None:
        for name, fill in fills.items():
            array = getattr(self, name)
            more = np.full((len(array) // 2 + 64, *array.shape[1:]), fill, array.dtype)
            setattr(self, name, np.concatenate([array, more]))

    def row(self, state: int) -> int:
        """The row of a state, which is added if it is new."""
        row = self._rows.setdefault(state, len(self._rows))
        if row == len(self.tries):
            self._enlarge(_BY_STATE)
        return row

    def novelty(self, rows: int | slice) -> Floats:
        """The novelty of each action."""
        new = np.square(self.familiar / (self.familiar + self.tries[rows]))
        return new + (1 - new) * self.ahead[rows]

    def untried(self) -> int:
        """The number of legal actions not yet tried in the known states."""
        rows = slice(len(self._rows))
        return int(np.count_nonzero((self.tries[rows] < 0.5) & self.legal[rows]))

    def add(self, state: int, action: int, after: int | None, legal: Bits | None) -> None:
        """Note a transition, and plan a little, at a bounded mean cost."""
        row, target = self.row(state), 0 if after is None else self.row(after)
        if legal is not None and target:
            self.legal[target] = legal
        if self._moves == len(self.pairs):
            self._enlarge(_BY_MOVE)
        self.pairs[self._moves] = row * self.tries.shape[1] + action
        self.targets[self._moves] = target
        self._moves += 1
        self.tries[row, action] += 1
        self.fresh[row, action] += 1
        work = self._moves + len(self._rows) * self.tries.shape[1]
        if work < MAX_WORK and self._moves % (2 + work // WORK_PER_STEP) == 0:
            self.sweep()

    def sweep(self) -> None:
        """Pass novelty one move further back."""
        rows, moves = slice(len(self._rows)), slice(self._moves)
        best = np.asfortranarray(self.novelty(rows) * self.legal[rows]).max(1)
        tries, arriving = self.tries[rows], self.weights[moves] * best[self.targets[moves]]
        sums = np.bincount(self.pairs[moves], arriving, tries.size).reshape(tries.shape)
        self.ahead[rows] = REACH * sums / (tries + 1e-9)
