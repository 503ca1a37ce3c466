"""From the inputs to the few well-scaled numbers that are modelled."""

from typing import NamedTuple

import numpy as np

from clrl_ros.learning.fitted.smooth.kernels import Matrix
from clrl_ros.protocol.transition import Bits, Floats

MAX_COORDINATES = 32
"""More varying inputs than this are reduced to their principal components."""


class Coordinates(NamedTuple):
    """Each input is bounded, perhaps taken by its logarithm, and standardised.

    One that is NaN counts as its typical value, and sets a flag that is a coordinate too.
    """

    low: Floats
    high: Floats
    typical: Floats
    logarithmic: Bits
    mean: Floats
    projection: Floats

    @classmethod
    def fit(cls, before: Floats, after: Floats) -> 'Coordinates':
        """Choose them for the inputs before and after some steps."""
        both = np.vstack([before, after])
        seen = np.where(np.isfinite(both), both, np.nan)
        seen[:, np.isnan(seen).all(0)] = 0
        low, typical, high = np.nanquantile(seen, [0, 0.5, 1], axis=0)
        logarithmic = low > 0
        logarithmic[logarithmic] = _changes_in_proportion(*np.split(seen[:, logarithmic], 2))
        margin = np.where(high > low, high - low, 1) / 2
        low = np.where(logarithmic, low / 2, low - margin)
        bounded = cls(low, high + margin, typical, logarithmic, np.zeros(0), np.zeros(0))
        values = bounded._unscaled(both)
        varies = np.ptp(values, axis=0) > 1e-9 * np.abs(values).max(0)
        varies[0] |= not varies.any()
        scales = 1 / (values.std(0)[varies] + 1e-12)
        axes = np.eye(len(scales))
        if len(scales) > MAX_COORDINATES:
            variances, axes = np.linalg.eigh(np.cov((values[:, varies] * scales).T))
            axes = (axes / np.sqrt(np.maximum(variances, 1)))[:, -MAX_COORDINATES:]
        projection = np.zeros((len(varies), axes.shape[1]))
        projection[varies] = scales[:, None] * axes
        return bounded._replace(mean=values.mean(0), projection=projection)

    def of(self, inputs: Floats) -> Matrix:
        """A row of coordinates for each row of inputs."""
        return ((self._unscaled(inputs) - self.mean) @ self.projection).astype(np.float32)

    def _unscaled(self, inputs: Floats) -> Floats:
        missing = np.isnan(inputs)
        bounded = np.minimum(np.maximum(inputs, self.low), self.high)
        values = np.where(missing, self.typical, bounded)
        np.log(values, out=values, where=self.logarithmic)
        return np.concatenate([values, missing], axis=1)


def _changes_in_proportion(before: Floats, after: Floats) -> Bits:
    """Whether each positive input, such as a range, changes more where it is large.

    This is the choice of Box and Cox, between the input and its logarithm, with Laplace errors.
    """
    plain = np.nansum(np.abs(after - before), axis=0)
    in_logarithms = np.nansum(np.abs(np.log(after / before)), axis=0)
    jacobian = np.exp(np.nanmean(np.log(np.vstack([before, after])), axis=0))
    return np.asarray(in_logarithms * jacobian < plain)
