"""Fitting smooth values: the coordinates, the model, how far to plan, and the values."""

import numpy as np

from clrl_ros.learning.fitted.estimate import Estimate
from clrl_ros.learning.fitted.memory import Memory
from clrl_ros.learning.fitted.parts import action_parts
from clrl_ros.learning.fitted.settings import FittedSettings
from clrl_ros.learning.fitted.smooth.basis import Basis
from clrl_ros.learning.fitted.smooth.coordinates import Coordinates, read_inputs
from clrl_ros.learning.fitted.smooth.estimate import SmoothEstimate, SmoothExplorer, states_of
from clrl_ros.learning.fitted.smooth.kernels import Matrix
from clrl_ros.learning.fitted.smooth.model import ActionModel
from clrl_ros.learning.fitted.smooth.values import FROZEN, Backups, fit_worth
from clrl_ros.learning.fitted.windows import Steps
from clrl_ros.protocol.transition import Bits, Floats, Ints

MAX_ROWS, MAX_BACKUPS = 8_000, 50_000
"""Bounds on the steps of a fit, and on their number times that of the actions compared."""
MAX_CHOICES = 32
STRETCH = 20
RETUNE_GROWTH = 1.5
"""The model's length scales are tuned again once there is this many times the experience."""
MYOPIA = 0.2
"""The discount falls below 1 by this times the root of the model's relative error."""
RIDGE, RIDGE_RANGE = 5.0, (0.05, 1.5)
ACTION_PRIOR = 0.3
"""The ridge and `Basis.action_prior`, as multiples of the model's relative error."""


def refit_smooth(
    steps: Steps,
    memory: Memory,
    earlier: Estimate,
    settings: FittedSettings,
    rng: np.random.Generator,
) -> SmoothExplorer:
    """Fit them, starting from the earlier estimate if that was smooth too."""
    schema, now = steps.schema, int(steps.step[-1])
    parts = action_parts(schema.actions)
    previous = earlier if isinstance(earlier, SmoothEstimate) else None
    steps = _sample(steps, min(MAX_ROWS, MAX_BACKUPS // min(parts.size, MAX_CHOICES)), rng)

    inputs, next_inputs = (read_inputs(schema, memory, w) for w in (steps.before, steps.after))
    size = inputs.shape[1] - memory.actions * parts.codes.shape[1]
    coordinates = Coordinates.fit(inputs[:, :size], next_inputs[:, :size])
    states, next_states = states_of(coordinates, inputs), states_of(coordinates, next_inputs)
    retune = previous is None or now >= RETUNE_GROWTH * previous.tuned_at
    moves = states, steps.action, steps.reward, next_states
    model = ActionModel.fit(parts, memory, moves, previous.model if previous else None, retune, rng)

    taken = model.predict(states, steps.action[:, None])
    steepness = np.eye(taken.afterstates.shape[1])
    if previous and previous.steepness.shape == steepness.shape:
        steepness = previous.steepness
    error = _relative_error(model, states, steps.action, next_states, steepness)
    # Planning further than the model can see only adds noise.
    gamma = min(settings.gamma, 1 - MYOPIA * error**0.5)
    choices, legal = _choices(steps, rng)
    backups = Backups(
        steps.reward,
        np.where(steps.terminated, 0.0, gamma),
        np.append((np.diff(steps.step) == 1) & (steps.records['place'][1:] > 0), False),
        taken,
        parts.codes[steps.action],
        model.predict(next_states, choices, with_errors=True),
        parts.codes[choices.ravel()],
        legal,
    )
    returns = np.zeros((len(steps), 2))
    if previous:
        returns = previous.both_values(previous.inputs(steps.before), steps.action[:, None])[:, 0]
    basis = Basis.fit(taken.afterstates, steepness, ACTION_PRIOR * error, rng)
    worth = fit_worth(backups, basis, float(np.clip(RIDGE * error, *RIDGE_RANGE)), returns)
    if not np.isfinite(worth.weights).all():
        raise FloatingPointError('the values are not finite')

    latest = basis.steepness(taken.afterstates, worth.weights[:, FROZEN])
    if np.trace(latest) > 0:
        steepness = steepness / np.trace(steepness) + latest / np.trace(latest)
    tuned_at = previous.tuned_at if previous and not retune else now
    estimate = SmoothEstimate(schema, memory, coordinates, model, worth, steepness, tuned_at)
    # With nothing yet to go by, novelty can be planned for only as far as the model holds.
    is_blind = not np.ptp(steps.reward) and not steps.terminated.any()
    return SmoothExplorer(estimate, min(2 * error, 1) if is_blind else 0.0)


def _sample(steps: Steps, size: int, rng: np.random.Generator) -> Steps:
    """About that many steps, in stretches, each with a chance that grows with its recency."""
    if len(steps) <= size:
        return steps
    stretch = np.arange(len(steps)) // STRETCH
    lots = rng.exponential(size=stretch[-1] + 1) / np.arange(1, stretch[-1] + 2)
    return steps.take(np.isin(stretch, np.argsort(lots)[: size // STRETCH]))


def _choices(steps: Steps, rng: np.random.Generator) -> tuple[Ints, Bits]:
    """The actions to compare after each step, and which of them are legal.

    The first is the one taken next. Of too many, legal and often taken ones are preferred.
    """
    legal, following = steps.legal('next_'), np.roll(steps.action, -1)
    tries = np.bincount(steps.action, minlength=legal.shape[1])
    lots = np.where(legal, rng.exponential(size=legal.shape) / (tries + 1), 1e9)
    lots[np.arange(len(steps)), following] = -1
    choices = np.argsort(lots, axis=1)[:, :MAX_CHOICES]
    return choices, np.take_along_axis(legal, choices, axis=1)


def _relative_error(
    model: ActionModel, states: Matrix, actions: Ints, next_states: Matrix, steepness: Floats
) -> float:
    """One step's error over the spread of the states, in the directions that values depend on."""
    size = model.bounds.shape[1]
    arrivals, steepness = next_states[:, :size], steepness[:size, :size]
    errors = model.step(states, model.parts.codes[actions]).afterstates[:, :size] - arrivals
    missed, spread = ((x @ steepness * x).sum(1).clip(0) for x in (errors, arrivals))
    usual = np.minimum(missed, np.quantile(missed, 0.95)).mean()
    return min(float(np.sqrt(usual / (spread.mean() + 1e-12))), 1.0)
