"""Fitted Q iteration on afterstates.

A real step's target is its real return, so an error of the model makes a poorer input there, not a
false target. The frozen values learn from lambda-returns. The hopeful ones look one step ahead,
since longer returns would tie them to what the robot has done so far.
"""

import numpy as np
from scipy.linalg import solve_banded

from clrl_ros.learning.fitted.smooth.backups import Backups
from clrl_ros.learning.fitted.smooth.kernels import Matrix
from clrl_ros.learning.fitted.smooth.model import ActionModel
from clrl_ros.learning.fitted.smooth.worth import FROZEN, KernelRegression, Worth
from clrl_ros.protocol.transition import Floats

SWEEPS, WEIGHING_SWEEP = 12, 2
SPAN = 12.5
"""Lambda is 1 less this many times what the discount takes off, so the sweeps reach the horizon."""
BLEND = 0.6
"""The share of the earlier frozen values in the last targets. It evens out the luck of one fit."""


def fit_worth(
    backups: Backups, model: ActionModel, regression: KernelRegression, returns: Floats, real: int
) -> Worth:
    """Sweep from a first guess at each step's two returns. The first `real` steps are real."""
    first, worth = returns[:, FROZEN], regression.fit(returns)
    optimism = _optimism(
        regression.errors(worth, returns), backups.rewards, model.reward_doubt.noise
    )
    doubtful = worth._replace(doubt_root=regression.doubt_root(real), optimism=optimism)
    next_terms, gains = _ahead(backups, model, doubtful)
    for sweep in range(1, SWEEPS):
        targets = returns - regression.rewards
        ahead = np.array([next_terms @ own for own in worth.weights.T.copy()]).T + worth.means
        values = ahead.clip(targets.min(0), targets.max(0)).reshape(gains.shape) + gains
        best = values.max(1)
        returns = backups.rewards[:, None] + backups.discounts[:, None] * best
        returns[:, FROZEN] = lambda_returns(backups, best[:, FROZEN])
        if sweep == SWEEPS - 1:
            returns[:, FROZEN] += BLEND * (first - returns[:, FROZEN])
        worth = regression.fit(returns)
        if sweep == WEIGHING_SWEEP:
            regression.distrust(regression.errors(worth, returns))
    return doubtful._replace(weights=worth.weights, means=worth.means)


def lambda_returns(backups: Backups, best: Floats) -> Floats:
    """Mix the real rewards that followed each step with the best values along the way."""
    lambdas = np.maximum(0, 1 - SPAN * (1 - backups.discounts))
    traces = lambdas * backups.linked * backups.discounts
    own = backups.rewards + (backups.discounts - traces) * best
    bands = np.array([np.roll(-traces, 1), np.ones(len(own))])
    return np.asarray(solve_banded((0, 1), bands, own))


def _ahead(backups: Backups, model: ActionModel, worth: Worth) -> tuple[Matrix, Floats]:
    """The terms of each choice after each step, and its gains, which bar it if it is not legal."""
    terms = np.empty((backups.choices.size, len(worth.weights)), np.float32)
    gains = np.empty((len(terms), 2))
    for rows, prediction in model.predictions(backups.next_states, backups.choices):
        terms[rows] = worth.basis.at(prediction)
        gains[rows] = worth.gains(prediction, terms[rows])
    gains[~backups.legal.ravel()] = -np.inf
    return terms, gains.reshape(*backups.legal.shape, 2)


def _optimism(errors: Floats, rewards: Floats, noise: float) -> Floats:
    """Far from all steps, a frozen value loses a standard error and a hopeful one gains it.

    That is above 0 even before any reward, so that exploring then seeks novelty. Hope leaves out
    the noise of the reward's model, whose own doubt is a sharper guide.
    """
    typical = float(np.sqrt(np.mean(rewards**2))) or 1.0
    error = np.clip(errors.std(), 0.1 * typical, 3 * typical)
    return np.array([-error, max(error**2 - noise, 0) ** 0.5])
