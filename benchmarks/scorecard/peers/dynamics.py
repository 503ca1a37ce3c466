"""The model that `policy_search` learns: how readings change, and where episodes end."""

from functools import cache
from itertools import combinations_with_replacement

import numpy as np
from scipy.special import expit

from clrl_ros import Transition

_WAVES = 100
_RIDGE = 0.01


@cache
def _factors(size: int, degree: int) -> np.ndarray:
    return np.array(list(combinations_with_replacement(range(size), degree))).T


def polynomial(states: np.ndarray, degree: int) -> np.ndarray:
    """Every product of up to `degree` entries along the last axis, the constant first."""
    padded = np.concatenate([np.ones_like(states[..., :1]), states], -1)
    terms, *others = (padded[..., factor] for factor in _factors(padded.shape[-1], degree))
    for other in others:
        terms = terms * other
    return terms


class Dynamics:
    """A bootstrapped ensemble of ridge regressions, and a logistic regression of endings.

    A *state* is the readings, standardised.
    """

    MEMBERS = 6

    def __init__(self, steps: list[Transition], actions: int, rng: np.random.Generator) -> None:
        readings = np.array([step.features for step in steps])
        self._mean, self._unit = readings.mean(0), readings.std(0) + 1e-6
        self._one_hot = np.eye(actions, dtype=np.float32)
        size = readings.shape[1]
        phases, slopes = (
            rng.uniform(0, 2 * np.pi, _WAVES),
            rng.normal(0, size**-0.5, (size, _WAVES)),
        )
        self._waves = np.vstack([phases, slopes]).astype(np.float32)
        squares = readings**2
        self._circles = np.flatnonzero(np.abs(squares[:, :-1] + squares[:, 1:] - 1).max(0) < 1e-3)

        before = self.standardise(readings)
        after = self.standardise(np.array([step.next_features for step in steps]))
        self._low, self._high = after.min(0), after.max(0)
        self._precision = np.linalg.inv(np.cov(after.T) + 0.05 * np.eye(size)).astype(np.float32)
        inputs = self._inputs(before, np.array([step.action for step in steps])).astype(float)
        self._members = _fit_ensemble(inputs, after - before, rng)
        ended = np.array([step.terminated for step in steps])
        self.has_seen_an_ending = ended.any()
        if self.has_seen_an_ending:
            self._ending = _fit_logistic(polynomial(after, 2).astype(float), ended)

    def standardise(self, readings: np.ndarray) -> np.ndarray:
        return (readings - self._mean) / self._unit

    def advance(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """The next states. The second axis says which member predicts."""
        changes = self._inputs(states, actions).swapaxes(0, 1) @ self._members
        states = np.clip(states + changes.swapaxes(0, 1), self._low - 1.5, self._high + 1.5)
        for first in self._circles:  # A cosine and its sine stay on their circle.
            pair = slice(first, first + 2)
            point = states[..., pair] * self._unit[pair] + self._mean[pair]
            point /= np.linalg.norm(point, axis=-1, keepdims=True)
            states[..., pair] = (point - self._mean[pair]) / self._unit[pair]
        return states

    def ending_log_odds(self, states: np.ndarray) -> np.ndarray:
        return polynomial(states, 2) @ self._ending

    def is_familiar(self, states: np.ndarray) -> np.ndarray:
        return ((states > self._low - 1) & (states < self._high + 1)).all(-1)

    def novelty(self, states: np.ndarray) -> np.ndarray:
        """The Mahalanobis distance from the states seen."""
        return np.sqrt((states @ self._precision * states).sum(-1))

    def _inputs(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Linear terms, shared and for each action, and random Fourier features."""
        linear = polynomial(states, 1)
        by_action = linear[..., None] * self._one_hot[actions][..., None, :]
        waves = np.cos(linear @ self._waves)
        return np.concatenate([10 * linear, by_action.reshape(*actions.shape, -1), 0.3 * waves], -1)


def _ridge(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    weighted = inputs.T * weights
    return np.linalg.solve(weighted @ inputs + _RIDGE * np.eye(len(weighted)), weighted @ targets)


def _fit_ensemble(inputs: np.ndarray, targets: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Outliers, such as collisions, are weighted down first."""
    weights = np.ones(len(inputs))
    for _ in range(3):
        errors = np.linalg.norm(inputs @ _ridge(inputs, targets, weights) - targets, axis=1)
        weights = np.maximum(1, errors / (3 * np.median(errors))) ** -2.0
    resampled = weights * rng.exponential(size=(Dynamics.MEMBERS, len(inputs)))
    return np.array([_ridge(inputs, targets, own) for own in resampled], np.float32)


def _fit_logistic(inputs: np.ndarray, ended: np.ndarray) -> np.ndarray:
    """Damped Newton steps. Endings are rare, so each counts five times."""
    weights = np.where(ended, 5.0, 1.0)
    prior = np.diag([1e-6, *[0.03] * (inputs.shape[1] - 1)])
    found = np.zeros(len(prior))
    for _ in range(25):
        chances = expit(inputs @ found)
        gradient = inputs.T @ (weights * (chances - ended)) + prior @ found
        curvature = (inputs.T * weights * chances * (1 - chances)) @ inputs + prior
        found -= 0.7 * np.linalg.solve(curvature, gradient)
    return found.astype(np.float32)
