"""XCSF, a learning classifier system, behind the `act` and `learn` of our learners."""

import numpy as np
import xcsf

from clrl_ros import Schema, Transition
from clrl_ros.learning.learner import greedy, greedy_at_random


class ClassifierSystem:
    """Q-learning through XCSF's `fit`, which allows masks, truncation and replay.

    `replays` is the number of stored transitions learned again after each new one. Settings that
    are not named here are XCSF's own.
    """

    is_showing_frozen_policy = False

    def __init__(
        self,
        schema: Schema,
        seed: int,
        gamma: float,
        epsilon: float,
        reward_scale: float = 1,
        replays: int = 0,
        **settings: object,
    ) -> None:
        self._actions = len(schema.actions)
        self._system = xcsf.XCS(
            x_dim=len(schema.features),
            y_dim=1,
            n_actions=self._actions,
            omp_num_threads=1,
            random_state=seed,
            pop_init=False,
            **settings,
        )
        self._rng = np.random.default_rng(seed)
        self._gamma, self._epsilon, self._reward_scale = gamma, epsilon, reward_scale
        self._replays, self._memory = replays, []

    def act(
        self, features: np.ndarray, legal: np.ndarray | None = None, explore: bool = True
    ) -> int:
        """Choose epsilon-greedily."""
        if not explore:
            return greedy(self._values(features), legal)
        at_random = self._rng.random() < self._epsilon
        values = np.zeros(self._actions) if at_random else self._values(features)
        return greedy_at_random(values, legal, self._rng)

    def learn(self, transition: Transition) -> None:
        """Learn the transition, then some stored ones."""
        self._update(transition)
        if self._replays:
            self._memory.append(transition)
            for index in self._rng.integers(len(self._memory), size=self._replays):
                self._update(self._memory[index])

    def _update(self, transition: Transition) -> None:
        target = transition.reward * self._reward_scale
        if not transition.terminated:
            values = self._values(transition.next_features)
            target += self._gamma * values[greedy(values, transition.next_legal)]
        self._system.fit(transition.features.astype(float), transition.action, target)

    def _values(self, features: np.ndarray) -> np.ndarray:
        return self._system.predict(features[None].astype(float))[0]
