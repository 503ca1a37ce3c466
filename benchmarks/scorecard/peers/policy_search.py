"""A baseline made for low-dimensional control: a learned model, and policy search inside it.

It assumes the same reward at every step. If that is positive, it seeks to last. If it is negative,
it seeks an ending, and until it has seen one, states far from those that it knows.
"""

import numpy as np

from benchmarks.scorecard.peers.dynamics import Dynamics, polynomial
from clrl_ros import Schema, Transition

_POLICIES, _ELITE, _ROUNDS = 48, 6, 6
_EPSILON = 0.05


class PolicySearch:
    """The cross-entropy method over policies that are polynomials of `degree` in the readings."""

    is_showing_frozen_policy = False

    def __init__(self, schema: Schema, seed: int, degree: int, horizon: int) -> None:
        self._actions, self._rng = len(schema.actions), np.random.default_rng(seed)
        self._degree, self._horizon = degree, horizon
        self._steps: list[Transition] = []
        self._starts: list[np.ndarray] = []
        self._model: Dynamics | None = None
        self._due, self._held_action = 25, 0

    def act(self, features: np.ndarray, legal: np.ndarray | None, explore: bool = True) -> int:
        if self._model is None:
            if self._rng.random() < 0.5:
                self._held_action = int(self._rng.integers(self._actions))
            return self._held_action
        if explore and self._rng.random() < _EPSILON:
            return int(self._rng.integers(self._actions))
        return int((self._terms(self._model, features[None]) @ self._weights).argmax())

    def learn(self, step: Transition) -> None:
        if not self._steps or self._steps[-1].ended:
            self._starts.append(step.features)
        self._steps.append(step)
        if len(self._steps) == self._due:
            self._due += min(self._due, 100) if self._due < 1000 else self._due // 2
            self._improve(Dynamics(self._steps, self._actions, self._rng))

    def _terms(self, model: Dynamics, readings: np.ndarray) -> np.ndarray:
        return polynomial(model.standardise(readings), self._degree)

    def _improve(self, model: Dynamics) -> None:
        seen = np.array([step.features for step in self._steps])
        terms = self._terms(model, seen)
        mean = np.zeros((terms.shape[1], self._actions))
        if self._model is not None:  # The same policy, in the new model's units.
            mean = np.linalg.lstsq(terms, self._terms(self._model, seen) @ self._weights, None)[0]
            mean /= mean.std() + 1e-9
        spread = np.ones_like(mean)
        for _ in range(_ROUNDS):
            policies = self._rng.normal(mean, spread, (_POLICIES, *mean.shape)).astype(np.float32)
            policies[0] = mean
            elite = policies[np.argsort(-self._scores(model, policies))[:_ELITE]]
            mean, spread = elite.mean(0), elite.std(0) + 0.05
        self._model, self._weights = model, elite[0]

    def _scores(self, model: Dynamics, policies: np.ndarray) -> np.ndarray:
        """Run each policy from one start in each member of the model's ensemble."""
        must_last = self._steps[0].reward > 0
        starts = model.standardise(np.array(self._starts))
        chosen = self._rng.choice(starts, model.MEMBERS)
        chosen = self._rng.normal(chosen, 0.5 * starts.std(0) + 0.3 * must_last)
        states = np.tile(chosen.astype(np.float32), (len(policies), 1, 1))
        going = np.ones(states.shape[:2], bool)
        scores, closest_to_ending = np.zeros(going.shape), np.full(going.shape, -1e3)
        for _ in range(self._horizon):
            actions = (polynomial(states, self._degree) @ policies).argmax(-1)
            states = model.advance(states, actions)
            if model.has_seen_an_ending:
                log_odds = model.ending_log_odds(states)
                closest_to_ending = np.maximum(closest_to_ending, np.minimum(log_odds, 0))
                going &= log_odds < 0
            if must_last:
                going &= model.is_familiar(states)
                scores += going * (1 - 0.01 * np.minimum((states**2).sum(-1), 50))
            elif model.has_seen_an_ending:
                scores -= going
            else:
                scores += model.novelty(states)
            if not going.any():
                break
        return (scores if must_last else scores + closest_to_ending).mean(1)
