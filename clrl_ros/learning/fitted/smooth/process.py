"""Sparse Gaussian process regression with a length scale for each input, robust to outliers.

The kernel is a squared exponential plus a linear one, and its hyperparameters maximise the marginal
likelihood. See Rasmussen and Williams, *Gaussian Processes for Machine Learning*.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack
from scipy.optimize import minimize

from clrl_ros.learning.fitted.smooth.kernels import Matrix, gaussian, spread_out
from clrl_ros.protocol.transition import Floats, Ints

TUNING_ROWS = 200
"""The steps on which the hyperparameters are tuned. They lie apart, as repeats hide noise."""
OUTLIER = 6.0
"""Errors beyond this many median errors lose weight."""
SCALE_PRIOR = 4.0
"""The precision of the prior on the logarithm of each length scale."""


class Design(NamedTuple):
    """Rows of inputs for the two kernels. Inputs with the same `owner` share a length scale."""

    curved: Matrix
    linear: Matrix
    owner: Ints

    def take(self, rows: Ints) -> 'Design':
        """Some of the rows."""
        return Design(self.curved[rows], self.linear[rows], self.owner)


class Processes(NamedTuple):
    """Fitted regressions of several targets, arranged so that one product serves them all."""

    exponents: Matrix
    """From the squares of the inputs, the inputs and 1, to the logarithm of each kernel."""
    kernel_weights: Matrix
    linear_weights: Matrix
    hyperparameters: Floats
    """For each target, the logarithms of the inverse length scales and of three variances."""

    def kernels(self, curved: Matrix) -> Matrix:
        """The kernel between each row and each centre of each target."""
        terms = np.concatenate([curved * curved, curved, np.ones_like(curved[:, :1])], axis=1)
        logarithms = terms @ self.exponents
        return np.exp(np.maximum(logarithms, -30, out=logarithms), out=logarithms)

    def means(self, kernels: Matrix, linear: Matrix) -> Matrix:
        """A column for each target."""
        by_target = kernels.reshape(len(kernels), *self.kernel_weights.shape)
        curves = np.einsum('rtc,tc->rt', by_target, self.kernel_weights)
        return curves + linear @ self.linear_weights


class Doubt(NamedTuple):
    """What gives the standard error of one regression, in the projected process approximation."""

    posterior_root: Matrix
    prior_root: Matrix
    prior_variance: Matrix
    noise: float
    """The variance of one step's target about the regression."""

    def errors(self, kernels: Matrix, linear: Matrix) -> Matrix:
        """The standard error at each row."""
        within = ((np.concatenate([kernels, linear], axis=1) @ self.posterior_root) ** 2).sum(1)
        beyond = self.prior_variance - ((kernels @ self.prior_root) ** 2).sum(1)
        return np.sqrt(within + np.maximum(beyond, 0))


def fit_processes(
    design: Design,
    targets: Matrix,
    centres: int,
    start: Floats | None,
    retune: bool,
    rng: np.random.Generator,
) -> tuple[Processes, Doubt]:
    """Fit each column of targets. The doubt is the last one's. The last linear input must be 1."""
    fits = []
    for index, target in enumerate(targets.T):
        middle = np.median(target)
        deviations = np.abs(target - middle)
        unit = np.sqrt(np.mean(np.minimum(deviations, 5 * np.quantile(deviations, 0.9)) ** 2))
        standardised = (target - middle) / unit if unit > 1e-12 else 0 * target
        weights = outlier_weights(standardised, 5)
        found = _usual_hyperparameters(design) if start is None else start[index]
        fit = _Regression(design, standardised, weights, found, centres, rng)
        if (retune or start is None) and standardised.any():
            rows = spread_out(design.curved, TUNING_ROWS, rng)
            found = _tuned(design.take(rows), standardised[rows], fit.weights[rows], found)
            fit = _Regression(design, standardised, fit.weights, found, centres, rng)
        kernel_weights, linear_weights = np.split(unit * fit.solution, [len(fit.centres)])
        linear_weights[-1] += middle
        fits.append((fit.exponents(), kernel_weights, linear_weights, found))
    exponents, by_kernel, by_input, hyperparameters = zip(*fits)
    processes = Processes(
        _single(np.hstack(exponents)),
        _single(np.array(by_kernel)),
        _single(np.array(by_input).T),
        np.array(hyperparameters),
    )
    return processes, fit.doubt(unit)


def _single(values: Floats) -> Matrix:
    return np.array(values, np.float32, order='C')


def outlier_weights(errors: Floats, limit: float) -> Floats:
    """1 for errors within a limit, and less beyond it."""
    return np.maximum(np.abs(errors) / limit, 1) ** -2.0


def _usual_hyperparameters(design: Design) -> Floats:
    scales = design.owner.max() + 1
    return np.array([*[-0.5 * np.log(scales) - 0.3] * scales, 0, -1, -2])


class _Regression:
    """The subset of regressors, reweighted once against outliers."""

    def __init__(
        self,
        design: Design,
        target: Floats,
        weights: Floats,
        hyperparameters: Floats,
        centres: int,
        rng: np.random.Generator,
    ) -> None:
        self._scales = np.exp(hyperparameters[:-3])[design.owner]
        self._variance, linear_variance, noise = np.exp(hyperparameters[-3:])
        points = design.curved * _single(self._scales)
        self.centres = points[spread_out(points, centres, rng)].astype(float)
        count, self._noise = len(self.centres), noise
        basis = np.hstack([gaussian(points, _single(self.centres)), design.linear]).astype(float)
        prior = np.eye(basis.shape[1]) * design.curved.shape[1] / linear_variance
        self._kernel = gaussian(self.centres, self.centres) + 1e-4 * np.eye(count)
        prior[:count, :count] = self._kernel / self._variance
        for _ in range(2):
            weighted = basis * np.sqrt(weights / noise)[:, None]
            self._root = cholesky(weighted.T @ weighted + prior, lower=True)
            self.solution = cho_solve((self._root, True), basis.T @ (weights * target) / noise)
            errors = target - basis @ self.solution
            weights = outlier_weights(errors, max(OUTLIER * float(np.median(np.abs(errors))), 0.3))
        self.weights = weights

    def exponents(self) -> Floats:
        squares = np.tile(-0.5 * self._scales[:, None] ** 2, len(self.centres))
        constants = -0.5 * (self.centres**2).sum(1)
        return np.vstack([squares, (self.centres * self._scales).T, constants])

    def doubt(self, unit: float) -> Doubt:
        posterior = lapack.dtrtri(self._root, lower=True)[0].T
        prior = lapack.dtrtri(cholesky(self._kernel, lower=True), lower=True)[0].T
        deviation = unit * self._variance**0.5
        roots = _single(unit * posterior), _single(deviation * prior)
        return Doubt(*roots, _single(deviation**2), float(unit**2 * self._noise))


def _tuned(design: Design, target: Floats, weights: Floats, start: Floats) -> Floats:
    """A few steps up the marginal likelihood, under a prior."""
    usual, curved = _usual_hyperparameters(design), design.curved.astype(float)
    scales = len(usual) - 3
    precision = np.array([*[SCALE_PRIOR] * scales, 0.1, 0.1, 0.02])
    linear = design.linear.astype(float)
    linear = linear @ linear.T / curved.shape[1]
    noise_shares = 1 / np.maximum(weights, 1e-4)

    def cost(logarithms: Floats) -> tuple[float, Floats]:
        points = curved * np.exp(logarithms[:scales])[design.owner]
        variance, linear_variance, noise = np.exp(logarithms[scales:])
        kernel = variance * gaussian(points, points)
        covariance = kernel + linear_variance * linear + np.diag(noise * noise_shares)
        root = cholesky(covariance, lower=True, check_finite=False)
        solution = cho_solve((root, True), target, check_finite=False)
        inverse = lapack.dpotri(root, lower=True)[0]
        slope = inverse + np.tril(inverse, -1).T - np.outer(solution, solution)
        by_pair = slope * kernel
        by_input = ((by_pair @ points) * points).sum(0) - by_pair.sum(1) @ points**2
        by_variance = [
            by_pair.sum() / 2,
            linear_variance * (slope * linear).sum() / 2,
            noise * np.diag(slope) @ noise_shares / 2,
        ]
        gradient = np.concatenate([np.bincount(design.owner, by_input), by_variance])
        offsets = logarithms - usual
        value = (target @ solution + precision @ offsets**2) / 2 + np.log(np.diag(root)).sum()
        return value, gradient + precision * offsets

    bounds = [(-6, 2)] * scales + [(-9, 4), (-9, 4), (-9, 1)]
    options = {'maxfun': 20 if np.array_equal(start, usual) else 8}
    found = minimize(cost, start, jac=True, method='L-BFGS-B', bounds=bounds, options=options)
    return np.asarray(found.x)
