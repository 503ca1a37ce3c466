"""Choosing actions to learn from: optimism, which fades for what has just been tried."""

from dataclasses import dataclass, field

import numpy as np

from clrl_ros.learning.experience.windows import Situation
from clrl_ros.learning.fitted.estimate import Explorer
from clrl_ros.learning.fitted.smooth.estimate import SmoothEstimate, states_of
from clrl_ros.learning.fitted.smooth.kernels import Matrix, gaussian
from clrl_ros.learning.fitted.smooth.worth import HOPEFUL
from clrl_ros.protocol.transition import Bits, Floats, Transition

PATIENCE = 1 / 1_500
"""The steps between refits are this times the age to the power of 1.5."""
RANDOM_STEPS = 60
"""The share of random actions falls from 1 to 0 over this many steps."""
FADING = 3.0
"""The standard errors that a try takes off its action, if it would remove all doubt."""
NEARBY = 2.5
"""A try counts in states within about this many standard deviations of its own."""
RECENT = 20


@dataclass
class SmoothExplorer(Explorer):
    """Follows the optimistic values, which lead to what is uncertain."""

    estimate: SmoothEstimate
    random_share: float
    tried: list[tuple[Matrix, int]] = field(default_factory=list)
    """The `RECENT` states and actions since the refit."""

    def patience(self, age: int) -> float:
        """It learns what it has found only at a refit, so early on it needs many."""
        return float(PATIENCE * age**1.5)

    def randomness(self, age: int) -> float:
        return max(1 - age / RANDOM_STEPS, self.random_share)

    def scores(self, situation: Situation, legal: Bits | None, age: int) -> Floats:
        """A try removes doubt before its reward is fitted, as in GP-BUCB (Desautels et al.).

        Otherwise a robot would repeat one hopeful stride until the next refit.
        """
        state, model = self._state(situation), self.estimate.model
        prediction = model.predict(state, np.arange(model.parts.size)[None], with_errors=True)
        values = self.estimate.worth.action_values(prediction)[:, HOPEFUL]
        if not self.tried:
            return values
        states, actions = map(np.array, zip(*self.tried))
        tries = np.bincount(actions, gaussian(state / NEARBY, states / NEARBY)[0], len(values))
        errors = prediction.reward_errors.astype(float)
        share_removed = errors**2 / (errors**2 + model.reward_doubt.noise + 1e-30)
        return np.asarray(values - FADING * tries * share_removed * errors)

    def follow(self, before: Situation, transition: Transition) -> None:
        self.tried = [*self.tried, (self._state(before)[0], transition.action)][-RECENT:]

    def _state(self, situation: Situation) -> Matrix:
        return states_of(self.estimate.coordinates, self.estimate.inputs.read(situation.windows()))
