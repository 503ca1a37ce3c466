"""R-max (Brafman and Tennenholtz) with the bonus of MBIE-EB (Strehl and Littman)."""

from collections import Counter

import numpy as np
from scipy import sparse

from clrl_ros import Schema, Transition
from clrl_ros.learning.learner import greedy, greedy_at_random

_END = 0


class RMax:
    """Value iteration on the counts of a table of observations.

    It is told `best_value` and `worst_value`, the bounds of a state's value. An untried action is
    worth the first while exploring, and the second when frozen. `bonus` over its tries is added to
    the reward of any other.
    """

    is_showing_frozen_policy = False

    def __init__(
        self,
        schema: Schema,
        seed: int,
        best_value: float,
        worst_value: float,
        gamma: float = 0.99,
        bonus: float = 0.0,
        plan_every: int = 1,
    ) -> None:
        self._actions, self._rng = len(schema.actions), np.random.default_rng(seed)
        self._best, self._worst = best_value, worst_value
        self._gamma, self._bonus, self._plan_every = gamma, bonus, plan_every
        self._states = {b'the end': _END}
        self._moves: Counter = Counter()
        self._tries, self._rewards, self._hopes = np.zeros((3, 1, self._actions))
        self._legal = np.ones((1, self._actions), bool)
        self._frozen = None
        self._steps = 0
        self._is_stale = False

    def act(self, features: np.ndarray, legal: np.ndarray | None, explore: bool = True) -> int:
        if explore:
            state = self._state(features, legal)
            return greedy_at_random(self._hopes[state], legal, self._rng)
        if self._frozen is None:
            self._frozen = self._plan(np.zeros_like(self._hopes), self._worst, 0.0, 500)
        return greedy(self._frozen[self._states.get(features.tobytes(), _END)], legal)

    def learn(self, step: Transition) -> None:
        state = self._states[step.features.tobytes()]
        after = _END if step.terminated else self._state(step.next_features, step.next_legal)
        move = state * self._actions + step.action, after
        self._is_stale |= move not in self._moves or self._bonus > 0
        self._moves[move] += 1
        self._tries[state, step.action] += 1
        self._rewards[state, step.action] += step.reward
        self._steps += 1
        self._frozen = None
        if self._is_stale and self._steps % self._plan_every == 0:
            hopes = self._plan(self._hopes, self._best, self._bonus, 30)
            self._is_stale = np.abs(hopes - self._hopes).max() > 1e-6
            self._hopes = hopes

    def _state(self, features: np.ndarray, legal: np.ndarray | None) -> int:
        state = self._states.setdefault(features.tobytes(), len(self._states))
        if state == len(self._tries):
            row = np.zeros(self._actions)
            self._tries = np.vstack([self._tries, row])
            self._rewards = np.vstack([self._rewards, row])
            self._hopes = np.vstack([self._hopes, row + self._best])
            self._legal = np.vstack([self._legal, row == 0 if legal is None else legal])
        return state

    def _plan(self, values: np.ndarray, untried: float, bonus: float, sweeps: int) -> np.ndarray:
        pairs, targets = np.array(list(self._moves)).T
        tries = np.maximum(self._tries, 1)
        chances = np.array(list(self._moves.values())) / tries.ravel()[pairs]
        moves = sparse.csr_array((chances, (pairs, targets)), (tries.size, len(tries)))
        rewards = np.where(self._tries > 0, (self._rewards + bonus) / tries, untried)
        barred = np.where(self._legal, 0, -np.inf)
        for _ in range(sweeps):
            best = np.asfortranarray(values + barred).max(1)
            best[_END] = 0
            before = values
            values = rewards + self._gamma * (moves @ best).reshape(tries.shape)
            values = np.minimum(values, self._best)
            if np.abs(values - before).max() < 1e-6:
                break
        return values
