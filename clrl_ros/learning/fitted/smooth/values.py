"""Fitted Q iteration on afterstates.

An action's value is the model's reward plus a regression on its predicted afterstate. The targets
are real returns, so an error of the model makes a poorer input, not a false target. Two sets of
values are fitted side by side: cautious ones for the frozen policy, and optimistic ones to explore.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_banded

from clrl_ros.learning.fitted.smooth.basis import Basis
from clrl_ros.learning.fitted.smooth.kernels import Matrix
from clrl_ros.learning.fitted.smooth.model import Prediction
from clrl_ros.protocol.transition import Bits, Floats

FROZEN, HOPEFUL = 0, 1
REWARD_OPTIMISM = (-1.0, 1.3)
VALUE_OPTIMISM = (0.0, 1.0)
"""Standard errors added to the reward and to the value ahead, for each set of values."""
TRACE = 0.6
"""The lambda of the returns."""
SWEEPS = 12
BLEND = 0.6
"""The share of the earlier frozen values in the last targets. It evens out the luck of one fit."""
PRIOR_MEANS, SHAPED_PRIOR_MEANS = (-4.0, 0.0), (-4.0, -2.0)
"""Each set's value far from all steps, in standard deviations from the mean of its targets. With
a potential taken out, the reward no longer warns of what is far off, so the prior must."""
_CHUNK = 1_000


class Worth(NamedTuple):
    """The fitted value of afterstates."""

    basis: Basis
    weights: Matrix
    means: Matrix
    doubt_root: Matrix
    unit: float
    """The standard error of a value far from all steps."""

    def action_values(self, prediction: Prediction, codes: Matrix) -> Matrix:
        """A row for each prediction, with a column for each set of values."""
        terms = self.basis.at(prediction.afterstates, codes)
        usual = prediction.rewards[:, None] + terms @ self.weights + self.means
        return usual + _optimism(prediction, self.unit * _novelty(terms, self.doubt_root))


class Backups(NamedTuple):
    """Steps in the order of time, with the model's predictions for them."""

    rewards: Floats
    discounts: Floats
    linked: Bits
    """Whether the next row is the next step of the same episode."""
    taken: Prediction
    codes: Matrix
    choices: Prediction
    """For each step, a row for each of some actions after it. The first is the one really taken."""
    choice_codes: Matrix
    legal: Bits


def _novelty(terms: Matrix, doubt_root: Matrix) -> Matrix:
    """The standard error of a value, from 0 among many steps to 1 far from all."""
    known = ((terms[:, : len(doubt_root)] @ doubt_root) ** 2).sum(1)
    return np.sqrt(np.maximum(1 - known, 0))


def _optimism(prediction: Prediction, value_errors: Matrix) -> Matrix:
    of_rewards = np.outer(prediction.reward_errors, REWARD_OPTIMISM)
    return of_rewards + np.outer(value_errors, VALUE_OPTIMISM)


def lambda_returns(backups: Backups, best: Floats, is_greedy: Bits) -> Floats:
    """Watkins's Q(lambda): real returns, for as long as the later actions were greedy ones."""
    traces = TRACE * backups.linked * backups.discounts * is_greedy
    own = backups.rewards + (backups.discounts - traces) * best
    bands = np.array([np.roll(-traces, 1), np.ones(len(own))])
    return np.asarray(solve_banded((0, 1), bands, own))


def fit_worth(
    backups: Backups, basis: Basis, ridge: float, returns: Floats, is_shaped: bool
) -> Worth:
    """Sweep from a first guess at each step's two returns."""
    size, count = len(returns), len(basis.centres)
    terms = basis.at(backups.taken.afterstates, backups.codes).astype(float)
    gram, prior = terms.T @ terms, basis.prior(terms.shape[1])
    factor = cho_factor(gram + ridge * prior)
    kernel = prior[:count, :count]
    reduction = np.linalg.inv(kernel) - ridge * np.linalg.inv(gram[:count, :count] + ridge * kernel)
    sizes, directions = np.linalg.eigh(reduction)
    doubt_root = (directions * np.sqrt(np.maximum(sizes, 0))).astype(np.float32, order='C')

    choices = backups.choices
    next_terms = np.empty((len(choices.rewards), terms.shape[1]), np.float32)
    novelty = np.empty(len(next_terms), np.float32)
    for start in range(0, len(next_terms), _CHUNK):
        rows = slice(start, start + _CHUNK)
        next_terms[rows] = basis.at(choices.afterstates[rows], backups.choice_codes[rows])
        novelty[rows] = _novelty(next_terms[rows], doubt_root)
    barred = np.where(backups.legal, 0, -np.inf)[..., None]

    prior_means = SHAPED_PRIOR_MEANS if is_shaped else PRIOR_MEANS
    first = returns[:, FROZEN]
    for sweep in range(SWEEPS):
        if sweep == SWEEPS - 1:
            returns[:, FROZEN] += BLEND * (first - returns[:, FROZEN])
        targets = returns - backups.taken.rewards[:, None]
        means = targets.mean(0) + prior_means * targets.std(0)
        weights = cho_solve(factor, terms.T @ (targets - means)).astype(np.float32, order='C')
        if sweep == 0:
            unit = _error_unit((targets - means - terms @ weights)[:, FROZEN], backups.rewards)
            optimism = _optimism(choices, unit * novelty).reshape(size, -1, 2)
        ahead = np.column_stack([next_terms @ own for own in weights.T.copy()]) + means
        values = ahead.clip(targets.min(0), targets.max(0)) + choices.rewards[:, None]
        values = values.reshape(size, -1, 2)
        values = (values + optimism + barred).transpose(2, 0, 1)
        returns = np.column_stack(
            [lambda_returns(backups, own.max(1), own.argmax(1) == 0) for own in values]
        )
    if not np.isfinite(weights).all():
        raise FloatingPointError('the values are not finite')
    return Worth(basis, weights, means, doubt_root, unit)


def _error_unit(errors: Floats, rewards: Floats) -> float:
    """It is above 0 even before any reward, so that exploring then seeks novelty."""
    typical = float(np.sqrt(np.mean(rewards**2))) or 1.0
    return float(np.clip(errors.std(), 0.1 * typical, 3 * typical))
