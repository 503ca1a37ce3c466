"""Fitting views: weigh the steps, find the causes, fit, drop and grow tables, and fit again."""

import numpy as np

from clrl_ros.learning.fitted.estimate import Estimate
from clrl_ros.learning.fitted.experience import repeats_of
from clrl_ros.learning.fitted.memory import Memory
from clrl_ros.learning.fitted.settings import FittedSettings
from clrl_ros.learning.fitted.views.batch import Batch
from clrl_ros.learning.fitted.views.drift import Review
from clrl_ros.learning.fitted.views.estimate import ViewEstimate
from clrl_ros.learning.fitted.views.exploration import ViewExplorer
from clrl_ros.learning.fitted.views.fit import Fit, Start
from clrl_ros.learning.fitted.views.growth import Growth
from clrl_ros.learning.fitted.views.model import Model
from clrl_ros.learning.fitted.views.structure import Structure
from clrl_ros.learning.fitted.views.tables import Table
from clrl_ros.learning.fitted.windows import Steps
from clrl_ros.protocol.transition import Floats, Ints

SEARCH_EVERY = 0.15
"""The share of new experience after which tables are dropped and grown again."""
OLDEST = 0.2
"""The weight of the oldest record: what a state hides shifts as the policy improves."""


def _regrown(
    fit: Fit, trust: Floats, grown: list[Table], room: int, rng: np.random.Generator
) -> list[Table]:
    """The grown tables that still earn their place, and new ones."""
    structure = fit.structure
    growth = Growth(fit.batch, structure, fit.errors(), trust)
    needless = fit.regression.needless(fit.solution, fit.grown)
    kept = [t for t in grown if (t not in needless if t in fit.grown else growth.holds(t))]
    memory = [structure.within(context, grid.variables) for context, grid in enumerate(fit.memory)]
    return kept + growth.grow([*structure.tables, *kept], memory, room - fit.layout.size, rng)


def refit_views(
    steps: Steps,
    memory: Memory,
    earlier: Estimate,
    settings: FittedSettings,
    alarm: int | None,
    rng: np.random.Generator,
) -> tuple[ViewExplorer, int, Ints]:
    """Return the explorer, the step at which the world last changed, and each step's repeats."""
    derived = earlier.derived.updated(steps, memory) if isinstance(earlier, ViewEstimate) else None
    if derived is None or not isinstance(earlier, ViewEstimate):
        blank = ViewEstimate.untrained(steps.schema)
        return refit_views(steps, memory, blank, settings, None, rng)
    batch, previous = Batch(steps, derived), earlier.model
    now, searched = int(batch.step[-1]), previous.searched

    review = Review(batch, previous.policy, settings.gamma)
    changes = [step for step in previous.changes if step > batch.step[0]]
    if alarm is not None:
        changes = review.confirm(changes, alarm)
    trust, since = review.weights(changes), max(changes, default=0)
    unit = float(np.abs(batch.reward).max()) or 1.0
    batch.reward /= unit

    structure = Structure(batch, previous.policy.lexicon, trust, since)
    weights = trust * np.linspace(1 if structure.whole.exact else OLDEST, 1, batch.size)
    grown = [table for table in previous.grown if structure.valid(table)]
    fit = Fit(batch, structure, grown, settings.max_weights)
    start = Start(review.ahead / unit, previous.priors, previous.spreads)
    start = fit.solve(weights, settings.gamma, start)
    if now - searched >= SEARCH_EVERY * min(batch.size, now - since):
        searched, before, grown = now, grown, _regrown(fit, trust, grown, settings.max_weights, rng)
        if grown != before:
            fit = Fit(batch, structure, grown, settings.max_weights)
            for _ in range(2):
                start = fit.solve(weights, settings.gamma, start)

    policy = fit.policy(unit)
    if not all(np.isfinite(array).all() for array in (policy.weights, policy.means, policy.scales)):
        raise FloatingPointError('the values are not finite')
    model = Model(
        policy,
        grown=grown,
        priors=start.priors,
        spreads=start.spreads,
        changes=changes,
        searched=searched,
        exact=structure.whole.exact,
        small=structure.whole.small,
    )
    explorer = ViewExplorer(ViewEstimate(memory, derived, model), settings.gamma, fit.curiosity())
    return explorer, since, repeats_of(fit.graph.pair)
