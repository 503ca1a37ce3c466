"""The part of the reward that is only a change of some function of the coordinates.

Progress to a goal is such a reward. A value must then mirror that function, kinks and all, and any
mismatch between the two passes for an effect of the action. Taking the function out of both leaves
the best policy as it is (Ng, Harada and Russell, 1999).
"""

from typing import NamedTuple

import numpy as np

from clrl_ros.learning.fitted.smooth.kernels import Matrix, matern, spread_out
from clrl_ros.learning.fitted.smooth.process import OUTLIER, outlier_weights
from clrl_ros.protocol.transition import Floats

CENTRES, KNOTS = 150, 9
RIDGE = 1e-3
FEWEST_STEPS = 60
UNEXPLAINED = 0.4
"""It is used only if it leaves less than this share of the rewards' spread, on other steps."""


class Potential(NamedTuple):
    """Kernels about some centres, and a bend at some knots of each coordinate."""

    centres: Matrix
    knots: Matrix
    weights: Floats

    @classmethod
    def fit(
        cls, before: Matrix, after: Matrix, codes: Matrix, rewards: Floats, rng: np.random.Generator
    ) -> 'Potential | None':
        """Regress rewards on the change of each term, and on the action's codes."""
        spread = np.median(np.abs(rewards - np.median(rewards))) if len(rewards) else 0
        if len(rewards) < FEWEST_STEPS or not spread:
            return None
        knots = np.quantile(before, (np.arange(KNOTS) + 0.5) / KNOTS, axis=0).astype(np.float32)
        blank = cls(before[spread_out(before, CENTRES, rng)], knots, np.zeros(0))
        terms = np.hstack([blank.terms(after) - blank.terms(before), codes]).astype(float)

        def solved(weights: Floats) -> Floats:
            weighted = terms * np.sqrt(weights)[:, None]
            gram = weighted.T @ weighted + RIDGE * np.eye(terms.shape[1])
            return np.linalg.solve(gram, terms.T @ (weights * rewards))

        held_out = np.arange(len(rewards)) // 25 % 4 == 1
        weights = outlier_weights(rewards - np.median(rewards), OUTLIER * spread)
        errors = np.abs(rewards - terms @ solved(weights * ~held_out))
        if np.median(errors[held_out]) > UNEXPLAINED * spread:
            return None
        weights = outlier_weights(errors, OUTLIER * np.median(errors) + 1e-9 * spread)
        return blank._replace(weights=solved(weights)[: -codes.shape[1]])

    def terms(self, points: Matrix) -> Matrix:
        """What the weights multiply, for each row of coordinates."""
        scale = np.float32(points.shape[1] ** -0.5)
        bends = np.abs(points[:, None] - self.knots).reshape(len(points), -1)
        return np.hstack([matern(scale * points, scale * self.centres), 0.3 * bends])


def level_of(potential: Potential | None, coordinates: Matrix) -> Floats:
    """The potential at each row; 0 if there is none."""
    if potential is None:
        return np.zeros(len(coordinates))
    return np.asarray(potential.terms(coordinates) @ potential.weights)
