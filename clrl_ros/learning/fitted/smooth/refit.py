"""Fitting smooth values: the coordinates, the model, how far to plan, and the values."""

import numpy as np

from clrl_ros.learning.experience.inputs import Inputs
from clrl_ros.learning.experience.windows import Steps
from clrl_ros.learning.fitted.estimate import Estimate
from clrl_ros.learning.fitted.settings import FittedSettings
from clrl_ros.learning.fitted.smooth.backups import Backups, with_imagined
from clrl_ros.learning.fitted.smooth.basis import Basis
from clrl_ros.learning.fitted.smooth.coordinates import Coordinates
from clrl_ros.learning.fitted.smooth.estimate import SmoothEstimate, states_of
from clrl_ros.learning.fitted.smooth.exploration import SmoothExplorer
from clrl_ros.learning.fitted.smooth.kernels import Matrix
from clrl_ros.learning.fitted.smooth.model import ActionModel
from clrl_ros.learning.fitted.smooth.momentum import better_momentum, carried_over
from clrl_ros.learning.fitted.smooth.values import fit_worth
from clrl_ros.learning.fitted.smooth.worth import FROZEN, KernelRegression
from clrl_ros.protocol.transition import Bits, Floats, Ints

MAX_ROWS, MAX_BACKUPS = 8_000, 50_000
"""Bounds on the steps of a fit, and on their number times that of the actions compared."""
MAX_CHOICES = 32
STRETCH = 20
RETUNE_GROWTH = 1.5
"""The model's length scales are tuned again once there is this many times the experience."""
MYOPIA, LEAST_GAMMA = 0.55, 0.92
"""The discount is 1 less `MYOPIA` times the model's relative error, and at least `LEAST_GAMMA`."""
RIDGE, RIDGE_RANGE = 5.0, (0.05, 1.5)
ACTION_PRIOR = 0.3
"""The ridge and `Basis.action_prior`, as multiples of the model's relative error."""
PRECISE = 0.03
"""Below this relative error, the model is good enough to imagine steps in."""


def refit_smooth(
    steps: Steps,
    inputs: Inputs,
    earlier: Estimate,
    settings: FittedSettings,
    rng: np.random.Generator,
) -> SmoothExplorer:
    """Fit them, starting from the earlier estimate if that was smooth too.

    A fit from nothing is rough, so it is then only the start of a second one.
    """
    if not isinstance(earlier, SmoothEstimate):
        earlier = _fit(steps, inputs, None, settings, rng).estimate
    return _fit(steps, inputs, earlier, settings, rng)


def _fit(
    steps: Steps,
    inputs: Inputs,
    previous: SmoothEstimate | None,
    settings: FittedSettings,
    rng: np.random.Generator,
) -> SmoothExplorer:
    parts, memory, now = inputs.parts, inputs.memory, int(steps.step[-1])
    steps = _sample(steps, min(MAX_ROWS, MAX_BACKUPS // min(parts.size, MAX_CHOICES)), rng)
    codes = parts.codes[steps.action]

    before, after, size = inputs.read(steps.before), inputs.read(steps.after), inputs.first_action
    unknown = np.nonzero(steps.unknown)
    before[unknown] = after[unknown] = np.nan
    coordinates = Coordinates.fit(before[:, :size], after[:, :size])
    states, next_states = states_of(coordinates, before), states_of(coordinates, after)
    there = next_states[:, : coordinates.projection.shape[1]]

    momentum = previous.momentum if previous else 0.0
    owed, next_owed = carried_over(momentum, steps)
    shaped = steps.reward - owed + next_owed

    retune = previous is None or now >= RETUNE_GROWTH * previous.tuned_at
    moves = states, steps.action, shaped, next_states
    model = ActionModel.fit(parts, memory, moves, previous.model if previous else None, retune, rng)
    one_step = model.step(states, codes)
    steepness = np.eye(states.shape[1] - memory.delay * codes.shape[1])
    if previous and previous.steepness.shape == steepness.shape:
        steepness = previous.steepness
    error = _relative_error(one_step.afterstates[:, : there.shape[1]], there, steepness)

    # Planning further than the model can see only adds noise.
    gamma = min(settings.gamma, max(1 - MYOPIA * error, LEAST_GAMMA))
    discounts = gamma * ~steps.terminated
    rewards = steps.reward - owed + discounts * next_owed
    after_each = steps.is_followed, next_states, *_choices(steps, rng)
    backups = Backups(states, steps.action, rewards, discounts, *after_each)

    def regression_on(own: Backups) -> KernelRegression:
        taken = model.predict(own.states, own.actions[:, None])
        basis = Basis.fit(taken.afterstates, steepness, ACTION_PRIOR * error, rng)
        ridge = float(np.clip(RIDGE * error, *RIDGE_RANGE))
        return KernelRegression(basis, taken, ridge, own.rewards, own.discounts)

    returns = _earlier_values(previous, steps)
    if previous and error < PRECISE:
        guide = regression_on(backups).fit(returns)
        backups = with_imagined(backups, model, guide, gamma, rng)
        imagined = backups.states[len(steps) :], backups.actions[len(steps) :, None]
        returns = np.concatenate([returns, guide.action_values(model.predict(*imagined))])
    regression = regression_on(backups)
    worth = fit_worth(backups, model, regression, returns, len(steps))

    afterstates = regression.taken.afterstates[: len(steps)]
    latest = worth.basis.steepness(afterstates, worth.weights[:, FROZEN])
    if np.trace(latest) > 0:
        steepness = steepness / np.trace(steepness) + latest / np.trace(latest)
    momentum = better_momentum(momentum, steps, shaped - one_step.rewards)
    tuned_at = previous.tuned_at if previous and not retune else now
    estimate = SmoothEstimate(
        inputs, coordinates, model, worth, momentum, steepness, error, tuned_at
    )
    return SmoothExplorer(estimate, _random_share(estimate, steps))


def _earlier_values(previous: SmoothEstimate | None, steps: Steps) -> Floats:
    """Both values of each step's action, as far as they are known."""
    if previous is None:
        return np.zeros((len(steps), 2))
    return previous.both_values(previous.inputs.read(steps.before), steps.action[:, None])[:, 0]


def _random_share(estimate: SmoothEstimate, steps: Steps) -> float:
    if not np.ptp(steps.reward) and not steps.terminated.any():
        # With nothing yet to go by, novelty can be planned for only as far as the model holds.
        return min(2 * estimate.error, 1)
    return 0.0


def _sample(steps: Steps, size: int, rng: np.random.Generator) -> Steps:
    """About that many steps, in stretches, each with a chance that grows with its recency."""
    if len(steps) <= size:
        return steps
    stretch = np.arange(len(steps)) // STRETCH
    lots = rng.exponential(size=stretch[-1] + 1) / np.arange(1, stretch[-1] + 2)
    return steps.take(np.isin(stretch, np.argsort(lots)[: size // STRETCH]))


def _choices(steps: Steps, rng: np.random.Generator) -> tuple[Ints, Bits]:
    """The actions to compare after each step, and which of them are legal.

    Of too many, the one taken next is kept, and legal and often taken ones are preferred.
    """
    legal, following = steps.legal('next_'), np.roll(steps.action, -1)
    tries = np.bincount(steps.action, minlength=legal.shape[1])
    lots = np.where(legal, rng.exponential(size=legal.shape) / (tries + 1), 1e9)
    lots[np.arange(len(steps)), following] = -1
    choices = np.argsort(lots, axis=1)[:, :MAX_CHOICES]
    return choices, np.take_along_axis(legal, choices, axis=1)


def _relative_error(predicted: Matrix, real: Matrix, steepness: Floats) -> float:
    """The median error over the spread of the states, in the directions that values depend on."""
    steepness = steepness[: real.shape[1], : real.shape[1]]
    missed, spread = ((x @ steepness * x).sum(1).clip(0) for x in (predicted - real, real))
    return min(float(np.sqrt(np.median(missed) / (spread.mean() + 1e-12))), 1.0)
