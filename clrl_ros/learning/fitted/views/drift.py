"""Noticing that the world has changed, and trusting older experience only as far as it agrees."""

import numpy as np

from clrl_ros.learning.fitted.keys import crossed, numbered
from clrl_ros.learning.fitted.views.batch import Batch
from clrl_ros.learning.fitted.views.evidence import centred, log_odds
from clrl_ros.learning.fitted.views.policy import ViewValues
from clrl_ros.protocol.transition import Floats, Ints

MAX_CHANGES = 4
SETTLED = 200
"""Records needed since the last change before another can be told."""
BAR, SUBSTANTIAL = 10.0, 0.15
MAX_DISAGREEMENT = (10.0, 0.3)
"""For the fine cells and the coarse ones; old records keep its inverse as their weight a cell."""


def disagreement(errors: Floats, cells: Ints, new: Floats, old: Floats) -> float:
    """The variance of the cells' true differences between two weightings, over the noise's."""
    counts = np.array([np.bincount(cells, weights) for weights in (new, old)])
    both = (counts > 0.5).all(0)
    if not both.any():
        return 0.0
    squares = sum(weights @ centred(errors, weights, cells) ** 2 for weights in (new, old))
    noise = (squares + 1e-3 * errors.var() + 1e-12) / (np.maximum(counts - 1, 0).sum() + 1e-3)
    sums = np.array([np.bincount(cells, weights * errors) for weights in (new, old)])
    means, precision = sums[:, both] / counts[:, both], 1 / (1 / counts[:, both]).sum(0)
    excess = (precision * (means[0] - means[1]) ** 2 / noise - 1).sum()
    return max(float(excess / precision.sum()), 0.0)


class Review:
    """The records as the previous policy sees them.

    They are compared in fine cells (state and action) and coarse ones (greedy and actual action).
    """

    def __init__(self, batch: Batch, policy: ViewValues, gamma: float) -> None:
        bits = batch.observations[policy.reader.bits]
        packed = np.packbits(np.pad(bits, ((0, 1), (0, 0))), axis=0).T.copy()
        codes = packed.view(f'V{packed.shape[1]}').ravel()
        _, first, index = np.unique(codes, return_index=True, return_inverse=True)
        before, after = index[: batch.size], index[batch.size :]
        values, (contexts, states) = (
            policy.values(bits[:, first].T),
            policy.states(bits[:, first].T),
        )
        self.ahead: Floats = np.where(batch.steps.legal('next_'), values[after], -np.inf).max(1)
        targets = batch.reward + gamma * ~batch.terminated * self.ahead
        self._errors = (targets - values[before, batch.action]) / policy.scales[contexts[before]]
        self._cells = [
            crossed(c[before], batch.action) for c in (numbered(states), values.argmax(1))
        ]
        self._steps = batch.step

    def confirm(self, changes: list[int], alarm: int) -> list[int]:
        """The changes, with the step of an alarm added if the records since then differ clearly."""
        new, pairs = self._steps >= alarm, self._cells[0]
        old = ~new & (self._steps >= max(changes, default=0))
        # Errors on what had not been tried before are no sign of change.
        shared = (np.bincount(pairs, new) * np.bincount(pairs, old) > 0)[pairs] & (new | old)
        errors, new = self._errors[shared], new[shared]
        for cells in self._cells if old.sum() > SETTLED and shared.any() else ():
            cells = numbered(cells[shared])
            significant = log_odds(errors, np.ones(len(errors)), cells, new) > BAR
            if (
                significant
                and disagreement(errors, cells, new.astype(float), (~new).astype(float))
                > SUBSTANTIAL
            ):
                return [*changes, alarm][-MAX_CHANGES:]
        return changes

    def weights(self, changes: list[int]) -> Floats:
        """The weight of each record. Nothing is deleted, so a false alarm heals."""
        era = np.searchsorted(changes, self._steps, side='right')
        weights = 1.0 * (era == len(changes))
        for older in reversed(range(len(changes))):
            old = 1.0 * (era == older)
            doubts = [
                min(disagreement(self._errors, cells, weights, old), most)
                * np.bincount(cells, old)[cells]
                for cells, most in zip(self._cells, MAX_DISAGREEMENT)
            ]
            weights += old / (1 + np.max(doubts, axis=0))
        return weights
