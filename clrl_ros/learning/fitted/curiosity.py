"""How much untried ground lies beyond each action, planned on the transitions seen."""

import numpy as np

from clrl_ros.learning.checkpoint import Arrays
from clrl_ros.learning.transition import Bits, Floats

REACH = 0.95
EDGES_PER_STEP = 1_500


def _enlarged(array: np.ndarray, fill: float) -> np.ndarray:
    return np.concatenate([array, np.full((len(array) // 2 + 64, *array.shape[1:]), fill, array.dtype)])


class Curiosity:
    """Novelty is 1 for an untried action, less for one that leads to such, and 0 once all is known.

    Row 0 stands for the end of an episode. `retry` is the share of novelty that survives a try.
    """

    FIELDS = ('states', 'tries', 'fresh', 'legal', 'ahead', 'pairs', 'targets', 'weights', 'retry')

    def __init__(self, arrays: Arrays) -> None:
        self._rows = {key: row for row, key in enumerate(arrays['states'].tolist())}
        self.tries, self.fresh, self.legal, self.ahead = (
            arrays[name].copy() for name in ('tries', 'fresh', 'legal', 'ahead')
        )
        self._pairs, self._targets, self._weights = (
            arrays[name].copy() for name in ('pairs', 'targets', 'weights')
        )
        self._edges, self.retry = len(self._pairs), float(arrays['retry'])

    @classmethod
    def of(
        cls,
        states: np.ndarray,
        legal: Bits,
        pairs: np.ndarray,
        targets: np.ndarray,
        weights: Floats,
        retry: float,
    ) -> 'Curiosity':
        """Plan on weighted moves from `state * actions + action` to a state, or to -1, the end."""
        legal = np.concatenate([np.zeros_like(legal[:1]), legal])
        moves, index = np.unique(pairs * len(legal) + targets + 1, return_inverse=True)
        pairs, weights = moves // len(legal) + legal.shape[1], np.bincount(index, weights)
        tries = np.bincount(pairs, weights, legal.size).reshape(legal.shape)
        curiosity = cls(
            {
                'states': np.concatenate([np.zeros(1, np.uint64), states]),
                'tries': tries,
                'fresh': np.zeros(legal.shape, np.float32),
                'legal': legal,
                'ahead': np.zeros(legal.shape),
                'pairs': pairs,
                'targets': moves % len(legal),
                'weights': weights,
                'retry': np.array(retry),
            }
        )
        for _ in range(int(np.clip(1e6 / (legal.size + len(moves)), 3, 40))):
            curiosity.sweep()
        return curiosity

    def arrays(self) -> Arrays:
        """The whole state."""
        rows, edges = len(self._rows), self._edges
        return {
            'states': np.array(list(self._rows), np.uint64),
            **{name: getattr(self, name)[:rows] for name in ('tries', 'fresh', 'legal', 'ahead')},
            'pairs': self._pairs[:edges],
            'targets': self._targets[:edges],
            'weights': self._weights[:edges],
            'retry': np.array(self.retry),
        }

    def row(self, state: int) -> int:
        """The row of a state, which is added if it is new."""
        row = self._rows.setdefault(state, len(self._rows))
        if row == len(self.tries):
            self.tries, self.fresh = _enlarged(self.tries, 0), _enlarged(self.fresh, 0)
            self.ahead, self.legal = _enlarged(self.ahead, 0), _enlarged(self.legal, True)
        return row

    def novelty(self, rows: int | slice) -> Floats:
        """The novelty of each action."""
        new = (self.retry / (self.retry + self.tries[rows])) ** 2
        return new + (1 - new) * self.ahead[rows]  # type: ignore[no-any-return]

    def untried(self) -> int:
        """The number of legal actions not yet tried in the known states."""
        rows = slice(len(self._rows))
        return int(np.count_nonzero((self.tries[rows] < 0.5) & self.legal[rows]))

    def add(self, state: int, action: int, after: int | None, legal: Bits | None) -> None:
        """Note a transition, and plan a little, at a bounded mean cost."""
        row, target = self.row(state), 0 if after is None else self.row(after)
        if legal is not None and target:
            self.legal[target] = legal
        if self._edges == len(self._pairs):
            self._pairs, self._targets = _enlarged(self._pairs, 0), _enlarged(self._targets, 0)
            self._weights = _enlarged(self._weights, 1)
        self._pairs[self._edges] = row * self.tries.shape[1] + action
        self._targets[self._edges] = target
        self._edges += 1
        self.tries[row, action] += 1
        self.fresh[row, action] += 1
        work = self._edges + len(self._rows) * self.tries.shape[1]
        if self._edges % (2 + work // EDGES_PER_STEP) == 0:
            self.sweep()

    def sweep(self) -> None:
        """Pass novelty one move further back."""
        rows, edges = slice(len(self._rows)), slice(self._edges)
        best = np.asfortranarray(self.novelty(rows) * self.legal[rows]).max(1)
        tries = self.tries[rows]
        arriving = self._weights[edges] * best[self._targets[edges]]
        sums = np.bincount(self._pairs[edges], arriving, tries.size).reshape(tries.shape)
        self.ahead[rows] = REACH * sums / (tries + 1e-9)
