"""The functions of an afterstate that values are a weighted sum of."""

from typing import NamedTuple

import numpy as np

from clrl_ros.learning.fitted.smooth.kernels import Matrix, matern, spread_out, squared_distances
from clrl_ros.learning.fitted.smooth.model import Prediction
from clrl_ros.protocol.transition import Floats

CENTRES = 300
LEAST_WEIGHT = 0.1
"""Of a direction along which the values have not varied, against the steepest."""
LINEAR = 0.3
"""The prior standard deviation of the linear terms. A kernel's is 1."""


class Basis(NamedTuple):
    """Matérn kernels about some centres, linear terms, and the codes of the action."""

    metric: Matrix
    centres: Matrix
    action_prior: float
    """The prior standard deviation of what an action does that its afterstate does not show."""

    @classmethod
    def fit(
        cls, afterstates: Matrix, steepness: Floats, action_prior: float, rng: np.random.Generator
    ) -> 'Basis':
        """Stretch the directions in which the values were steep; see `Basis.steepness`."""
        sizes, directions = np.linalg.eigh(steepness)
        weights = np.sqrt(np.maximum(sizes / sizes.max(), 0)) + LEAST_WEIGHT**2
        metric = directions * np.sqrt(weights)
        metric /= np.sqrt((afterstates @ metric).var(0).sum() + 0.01)
        metric = metric.astype(np.float32, order='C')
        points = afterstates @ metric
        return cls(metric, points[spread_out(points, CENTRES, rng)], action_prior)

    def at(self, prediction: Prediction) -> Matrix:
        """A row for each afterstate, with the codes of the action that leads there."""
        points = prediction.afterstates @ self.metric
        terms = matern(points, self.centres), LINEAR * points, self.action_prior * prediction.codes
        return np.concatenate(terms, axis=1)

    def prior(self, size: int) -> Floats:
        """The precision of that many weights."""
        centres, precision = self.centres.astype(float), np.eye(size)
        count = len(centres)
        precision[:count, :count] = matern(centres, centres) + 1e-3 * np.eye(count)
        return precision

    def steepness(self, afterstates: Matrix, weights: Matrix) -> Floats:
        """The mean outer product of the values' gradient, as in a recursive feature machine."""
        points, count = afterstates @ self.metric, len(self.centres)
        distances = np.sqrt(3 * squared_distances(points, self.centres))
        slopes = -3 * np.exp(-distances) * weights[:count]
        gradients = slopes.sum(1, keepdims=True) * points - slopes @ self.centres
        gradients += LINEAR * weights[count : count + points.shape[1]]
        gradients = (gradients @ self.metric.T).astype(float)
        return gradients.T @ gradients / len(points)
