"""A baseline made for gaits: the reward depends on the last action and the present one."""

import numpy as np

from benchmarks.scorecard.peers.inputs import action_codes
from clrl_ros import Schema, Transition

_FIRST_FIT, _FIT_EVERY = 20, 10
_DISCOUNT = 0.9


class PairModel:
    """Gaussian process regression of the reward on pairs of actions, and planning on that.

    It reads nothing but the last action, with which its inputs must end. The kernel falls by a
    factor of e over `length` differing parts, and `optimism` is in standard errors.
    """

    is_showing_frozen_policy = False

    def __init__(
        self, schema: Schema, seed: int, length: float, noise: float, optimism: float
    ) -> None:
        self._noise, self._optimism = noise, optimism
        self._codes, self._rng = action_codes(schema), np.random.default_rng(seed)
        differing = (self._codes[:, None] > self._codes).sum(-1)
        self._kernel = np.exp(-differing / length)
        self._tries, self._rewards = np.zeros((2, *differing.shape))
        self._frozen = self._hopeful = None

    def act(self, features: np.ndarray, legal: np.ndarray | None, explore: bool = True) -> int:
        if self._frozen is None:
            return int(self._rng.integers(len(self._codes)))
        return int((self._hopeful if explore else self._frozen)[self._last(features)].argmax())

    def learn(self, step: Transition) -> None:
        pair = self._last(step.features), step.action
        self._tries[pair] += 1
        self._rewards[pair] += step.reward
        steps = self._tries.sum()
        if steps >= _FIRST_FIT and steps % _FIT_EVERY == 0:
            self._fit()

    def _last(self, features: np.ndarray) -> int:
        return int((self._codes @ features[-self._codes.shape[1] :]).argmax())

    def _fit(self) -> None:
        tried = first, second = self._tries.nonzero()
        means = self._rewards[tried] / self._tries[tried]
        to_tried = self._kernel[:, None, first] * self._kernel[None, :, second]
        covariance = to_tried[tried] + np.diag(self._noise / self._tries[tried])
        weights = to_tried @ np.linalg.inv(covariance)
        expected = weights @ ((means - means.mean()) / means.std())
        error = np.sqrt(np.maximum(1 - (weights * to_tried).sum(-1), 0))
        self._frozen, self._hopeful = _plan(expected), _plan(expected + self._optimism * error)


def _plan(rewards: np.ndarray) -> np.ndarray:
    """Value iteration, in which an action becomes the next state."""
    values = rewards
    for _ in range(30):
        values = rewards + _DISCOUNT * values.max(1)
    return values
