"""The relevance degree of each group: how much of the policy's worth depends on it."""

from typing import NamedTuple

import numpy as np

from clrl_ros.learning.experience.windows import Steps
from clrl_ros.learning.fitted.estimate import Estimate
from clrl_ros.protocol.names import group_of
from clrl_ros.protocol.transition import Bits, Floats

MAX_ROWS, MAX_VALUES = 200, 1_600
"""Bounds on the steps of a sample, and on their number times that of the actions."""
LEAST_WORTH = 0.25
"""Losses are measured against at least this share of what random actions lose."""
SURE = 4.0
"""Standard errors by which predictions must beat chance before any degree is above 0."""

DegreeTable = dict[str, dict[str, tuple[float, float, float]]]
"""By context and group: the degree, and the ends of its interval. Those of 0 are left out."""


class Foresight(NamedTuple):
    """How well estimates have predicted the rewards and the endings that came after their fit.

    Each is a sum of covariances, and the variance that this sum would have by chance.
    """

    rewards: tuple[float, float] = (0.0, 0.0)
    endings: tuple[float, float] = (0.0, 0.0)

    @property
    def beats_chance(self) -> bool:
        """Whether anything of the task has been learned."""
        return any(total**2 > SURE**2 * variance for total, variance in self)

    def after(self, estimate: Estimate, unseen: Steps, gamma: float) -> 'Foresight':
        """Add some steps that an estimate was not fitted on, unless the matter is settled."""
        if self.beats_chance or len(unseen) < 2:
            return self
        values = estimate.values_of(estimate.inputs.read(unseen.before))
        taken = values[np.arange(len(unseen)), unseen.action]
        ahead = estimate.values_of(estimate.inputs.read(unseen.after)).max(1) * ~unseen.terminated
        return Foresight(
            _added(self.rewards, taken - gamma * ahead, unseen.reward),
            _added(self.endings, taken, unseen.terminated.astype(float)),
        )


def _added(sums: tuple[float, float], predicted: Floats, real: Floats) -> tuple[float, float]:
    if not np.ptp(predicted) or not np.ptp(real):
        return sums
    correlation = float(np.nan_to_num(np.corrcoef(predicted, real)[0, 1]))
    return sums[0] + correlation * (len(real) - 1), sums[1] + len(real) - 1


def relevance(estimate: Estimate, steps: Steps, rng: np.random.Generator) -> DegreeTable:
    """The degrees in each context."""
    size = min(MAX_ROWS, MAX_VALUES // len(steps.schema.actions) + 10)
    return {label: _degrees(estimate, own, rng) for label, own in steps.by_context(size).items()}


def _degrees(
    estimate: Estimate, steps: Steps, rng: np.random.Generator
) -> dict[str, tuple[float, float, float]]:
    """The value lost by choosing with one group scrambled, over that lost with all scrambled.

    To scramble is to take a group's inputs from another moment in the same context.
    """
    inputs, legal = estimate.inputs.read(steps.before), steps.legal()
    others, barred = rng.permutation(inputs), np.where(legal, 0, -np.inf)
    values = estimate.values_of(inputs)
    regrets = (values + barred).max(1, keepdims=True) - values

    def losses(scrambled: Bits) -> Floats:
        choices = (estimate.values_of(np.where(scrambled, others, inputs)) + barred).argmax(1)
        return regrets[np.arange(len(steps)), choices]

    groups = np.array([group_of(name) for name in estimate.inputs.names], str)
    sensors = sorted(set(groups[estimate.used].tolist()) & set(steps.schema.sensor_groups))
    all_lost = losses(np.isin(groups, sensors))
    total = max(all_lost.mean(), LEAST_WORTH * regrets[legal].mean())
    found = {}
    for group in sensors if total > 0 else ():
        lost = losses(groups == group)
        degree = lost.mean() / total
        margin = 1.96 * (lost - degree * all_lost).std() / np.sqrt(len(steps)) / total
        if degree > 0:
            found[group] = tuple(np.clip([degree, degree - margin, degree + margin], 0, 1).tolist())
    return found
