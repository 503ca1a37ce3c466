"""How much untried ground lies beyond each action, planned on the transitions seen."""

from dataclasses import dataclass

import numpy as np

from clrl_ros.learning.experience.keys import Keys
from clrl_ros.protocol.transition import Bits, Floats, Ints

REACH = 0.95
FAMILIAR = 3.0
"""The tries after which an action's novelty has fallen to a quarter, if outcomes vary."""
WORK_PER_STEP = 1_500
MAX_WORK = 50_000
"""A graph with more moves and pairs than this no longer follows the steps between refits."""


@dataclass
class Novelty:
    """It is 1 for an untried action, less for one that leads to such, and 0 once all is known.

    Row 0 stands for the end of an episode. A *move* leads from a pair, which is numbered as
    `row * actions + action`, to the row of a target, and has been made some number of times.
    """

    states: Keys
    legal: Bits
    tries: Floats
    ahead: Floats
    moves: Ints
    """A row each of pairs, targets and counts."""
    luck: float

    def __post_init__(self) -> None:
        self._rows = dict(zip(self.states.tolist(), range(len(self.states))))

    @classmethod
    def plan(cls, states: Keys, legal: Bits, pairs: Ints, targets: Ints, luck: float) -> 'Novelty':
        """Plan on steps from `state * actions + action` to a state, or to -1, the end."""
        legal = np.pad(legal, ((1, 0), (0, 0)))
        pairs = pairs + legal.shape[1]
        codes, counts = np.unique(pairs * len(legal) + targets + 1, return_counts=True)
        tries = np.bincount(pairs, minlength=legal.size).reshape(legal.shape).astype(float)
        moves = np.array([*np.divmod(codes, len(legal)), counts])
        novelty = cls(np.pad(states, (1, 0)), legal, tries, 0 * tries, moves, luck)
        for _ in range(int(np.clip(1e6 / novelty._work, 3, 40))):
            novelty._sweep()
        return novelty

    def at(self, state: int) -> Floats:
        """The novelty of each action."""
        row = self._rows.get(state)
        return np.ones(self.legal.shape[1]) if row is None else self._of(row)

    def untried(self) -> int:
        """The number of legal actions not yet tried in the known states."""
        return int(np.count_nonzero((self.tries == 0) & self.legal))

    def add(self, state: int, action: int, after: int | None, legal: Bits | None) -> None:
        """Note a transition, and plan a little, at a bounded mean cost."""
        if self._work > MAX_WORK:
            return
        row, target = self._row(state), 0 if after is None else self._row(after)
        if legal is not None and target:
            self.legal[target] = legal
        self.tries[row, action] += 1
        move = row * self.legal.shape[1] + action, target, 1
        self.moves = np.concatenate([self.moves, np.array(move)[:, None]], axis=1)
        if self.moves.shape[1] % (2 + self._work // WORK_PER_STEP) == 0:
            self._sweep()

    @property
    def _work(self) -> int:
        return int(self.moves.shape[1] + self.legal.size)

    def _row(self, state: int) -> int:
        if state not in self._rows:
            self._rows[state], zeros = len(self.states), np.zeros((1, self.legal.shape[1]))
            self.states = np.append(self.states, np.uint64(state))
            self.legal = np.concatenate([self.legal, zeros == 0])
            self.tries = np.concatenate([self.tries, zeros])
            self.ahead = np.concatenate([self.ahead, zeros])
        return self._rows[state]

    def _of(self, rows: int | slice) -> Floats:
        familiar = 0.01 + FAMILIAR * self.luck
        new = np.square(familiar / (familiar + self.tries[rows]))
        return new + (1 - new) * self.ahead[rows]

    def _sweep(self) -> None:
        """Pass novelty one move further back."""
        pairs, targets, counts = self.moves
        best = np.asfortranarray(self._of(slice(None)) * self.legal).max(1)
        sums = np.bincount(pairs, counts * best[targets], self.tries.size)
        self.ahead = REACH * sums.reshape(self.tries.shape) / (self.tries + 1e-9)
