"""Fitting views: weigh the steps, find the causes, fit, drop and grow tables, and fit again."""

import numpy as np

from clrl_ros.learning.experience.inputs import Inputs
from clrl_ros.learning.experience.records import repeats_of
from clrl_ros.learning.experience.windows import Steps
from clrl_ros.learning.fitted.estimate import Estimate
from clrl_ros.learning.fitted.settings import FittedSettings
from clrl_ros.learning.fitted.views.batch import Batch
from clrl_ros.learning.fitted.views.estimate import ViewEstimate
from clrl_ros.learning.fitted.views.evidence import centred
from clrl_ros.learning.fitted.views.exploration import ViewExplorer
from clrl_ros.learning.fitted.views.fit import Fit, Start
from clrl_ros.learning.fitted.views.growth import Growth
from clrl_ros.learning.fitted.views.structure import Structure
from clrl_ros.learning.fitted.views.tables import Table
from clrl_ros.protocol.transition import Floats, Ints

GROW_EVERY = 0.15
"""The share of new experience after which tables are dropped and grown again."""
OLDEST = 0.2
"""The weight of the oldest step, if outcomes vary: what a state hides shifts with the policy."""
PENALTY_NOISE = 4.0
"""An action's steps lose weight if its penalties vary this many times more than targets do."""


def refit_views(
    steps: Steps,
    inputs: Inputs,
    earlier: Estimate,
    settings: FittedSettings,
    rng: np.random.Generator,
) -> tuple[ViewExplorer, Ints]:
    """Return the explorer, and how many later steps repeat each one's state and action."""
    previous = (
        earlier if isinstance(earlier, ViewEstimate) else ViewEstimate.untrained(steps.schema)
    )
    values = previous.values_of(previous.inputs.read(steps.after))
    batch, now, grown_at = Batch(steps, inputs), int(steps.step[-1]), previous.grown_at
    unit = float(np.abs(batch.reward).max()) or 1.0
    batch.reward /= unit
    ahead = np.where(steps.legal('next_'), values, -np.inf).max(1) / unit
    structure = Structure(batch, previous.views.lexicon)
    grown = [table for table in previous.grown if structure.is_valid(table)]
    fit = Fit(structure, grown, settings.max_weights)
    trust = _precisions(fit, batch.reward + settings.gamma * ~batch.terminated * ahead)
    weights = trust * np.linspace(1 - (1 - OLDEST) * structure.state.luck, 1, batch.size)
    start = fit.solve(weights, settings.gamma, Start(ahead, previous.priors, previous.spreads))
    if now - grown_at >= GROW_EVERY * (len(batch.informed) or batch.size):
        grown_at, before, grown = now, grown, _regrown(fit, trust, grown, settings.max_weights, rng)
        if grown != before:
            fit = Fit(structure, grown, settings.max_weights)
            for _ in range(2):
                start = fit.solve(weights, settings.gamma, start)

    views = fit.policy(unit)
    if not all(np.isfinite(array).all() for array in (views.weights, views.means, views.scales)):
        raise FloatingPointError('the values are not finite')
    estimate = ViewEstimate(inputs, views, grown, start.priors, start.spreads, grown_at)
    seen = bool(batch.reward.any()), float(batch.terminated.mean())
    return ViewExplorer(estimate, fit.novelty(), *seen), repeats_of(fit.graph.pair)


def _precisions(fit: Fit, targets: Floats) -> Floats:
    """Weigh each step by its action's noise, so that one's penalties cannot drown the others."""
    action, ones = fit.batch.action, np.ones(len(targets))

    def variances(values: Floats, cells: Ints) -> Floats:
        freedom = np.bincount(action, 1 - 1 / np.bincount(cells)[cells])
        return np.bincount(action, centred(values, ones, cells) ** 2) / freedom.clip(1)

    usual = variances(targets, action)
    if not (usual > 1e-12).any():
        return ones
    limit = PENALTY_NOISE * np.quantile(usual[usual > 1e-12], 0.5, method='lower')
    penalties = variances(np.minimum(fit.batch.reward, 0), fit.graph.pair)
    return np.asarray(limit / np.maximum(penalties, limit))[action]


def _regrown(
    fit: Fit, trust: Floats, grown: list[Table], room: int, rng: np.random.Generator
) -> list[Table]:
    """The grown tables that still earn their place, and new ones."""
    structure = fit.structure
    growth = Growth(structure, fit.errors(), trust, np.arange(fit.batch.size))
    needless = fit.regression.needless(fit.solution, fit.grown)
    kept = [t for t in grown if (t not in needless if t in fit.grown else growth.holds(t))]
    if 0 < len(fit.batch.informed) < fit.batch.size:
        growth = Growth(structure, fit.errors(), trust, fit.batch.informed)
    states = [structure.within(context, grid.variables) for context, grid in enumerate(fit.states)]
    return kept + growth.grow([*structure.tables, *kept], states, room - fit.layout.size, rng)
