"""The value of an action: the model's reward plus a regression on its predicted afterstate.

There are two sets of values: cautious ones for the frozen policy, and optimistic ones to explore.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from clrl_ros.learning.fitted.smooth.basis import Basis
from clrl_ros.learning.fitted.smooth.kernels import Matrix
from clrl_ros.learning.fitted.smooth.model import Prediction
from clrl_ros.protocol.transition import Floats

FROZEN, HOPEFUL = 0, 1
REWARD_OPTIMISM = (-1.0, 3.0)
"""Standard errors added to the reward, for each set of values."""
WARINESS = 1.5
"""A step's weight falls with this power of the size of the errors around it."""


class Worth(NamedTuple):
    """The fitted value of afterstates."""

    basis: Basis
    weights: Matrix
    means: Matrix
    doubt_root: Matrix
    optimism: Floats
    """What each set adds to a value far from all real steps."""

    def action_values(self, prediction: Prediction) -> Matrix:
        """A row for each prediction, with a column for each set of values."""
        terms = self.basis.at(prediction)
        return terms @ self.weights + self.means + self.gains(prediction, terms)

    def gains(self, prediction: Prediction, terms: Matrix) -> Matrix:
        """The part of those values that the weights do not give: the reward, and optimism."""
        known = ((terms[:, : len(self.doubt_root)] @ self.doubt_root) ** 2).sum(1)
        optimism = np.outer(np.sqrt(np.maximum(1 - known, 0)), self.optimism)
        optimism += np.outer(prediction.reward_errors, REWARD_OPTIMISM)
        return prediction.rewards[:, None] + optimism


class KernelRegression:
    """A ridge regression of both sets of returns on the afterstates of the actions taken."""

    def __init__(
        self, basis: Basis, taken: Prediction, ridge: float, rewards: Floats, discounts: Floats
    ) -> None:
        self.basis, self.taken, self.ridge = basis, taken, ridge
        self.rewards = taken.rewards[:, None]
        self._surprises, self._discounts = rewards - taken.rewards, discounts
        self.terms = self.weighted = basis.at(taken).astype(float)
        self.gram, self.prior = self.terms.T @ self.terms, basis.prior(self.terms.shape[1])
        self.factor = cho_factor(self.gram + ridge * self.prior)

    def fit(self, returns: Floats) -> Worth:
        """The values, with no doubt of them."""
        targets = returns - self.rewards
        means = targets.mean(0)
        means[FROZEN] = self._after_the_worst_step(means[FROZEN])
        weights = cho_solve(self.factor, self.weighted.T @ (targets - means))
        if not np.isfinite(weights).all():
            raise FloatingPointError('the values are not finite')
        weights = weights.astype(np.float32, order='C')
        return Worth(self.basis, weights, means, np.zeros((0, 0)), np.zeros(2))

    def _after_the_worst_step(self, usual: float) -> float:
        """The frozen value far from all steps: as if the worst of them, such as a crash, came next.

        Where nothing has ever gone wrong, that is the usual value, and so holds no policy back.
        """
        return min(usual, np.min(self._surprises + self._discounts * usual))

    def errors(self, worth: Worth, returns: Floats) -> Floats:
        """What the frozen values miss of each return."""
        return (returns - self.rewards - worth.means - self.terms @ worth.weights)[:, FROZEN]

    def distrust(self, errors: Floats) -> None:
        """Weigh steps less where errors run large, as at the brink of a crash.

        Weights follow a regression of the errors' size. A step's own error would hide rare events.
        """
        sizes = np.log(np.abs(errors) + 0.2 * np.median(np.abs(errors)) + 1e-12)
        precision = self.gram + max(self.ridge, 1) * self.prior
        usual = self.terms @ np.linalg.solve(precision, self.terms.T @ (sizes - sizes.mean()))
        self.weighted = self.terms * np.exp(-WARINESS * np.maximum(usual, 0))[:, None]
        self.factor = cho_factor(self.weighted.T @ self.terms + self.ridge * self.prior)

    def doubt_root(self, real: int) -> Matrix:
        """A root of what the first `real` steps take off the prior variance of a value."""
        count = len(self.basis.centres)
        kernel, terms = self.prior[:count, :count], self.terms[:real, :count]
        posterior = self.ridge * np.linalg.inv(terms.T @ terms + self.ridge * kernel)
        sizes, directions = np.linalg.eigh(np.linalg.inv(kernel) - posterior)
        return np.asarray(directions * np.sqrt(np.maximum(sizes, 0)), np.float32, order='C')
