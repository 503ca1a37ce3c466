"""One refit: from the stored experience and the previous model to the next model."""

from typing import NamedTuple

import numpy as np

from clrl_ros.learning.checkpoint import Arrays
from clrl_ros.learning.fitted.drift import Review
from clrl_ros.learning.fitted.experience import Batch, Records, thinned
from clrl_ros.learning.fitted.fit import Fit, Start
from clrl_ros.learning.fitted.growth import Growth
from clrl_ros.learning.fitted.model import Model
from clrl_ros.learning.fitted.relevance import relevance
from clrl_ros.learning.fitted.settings import FittedSettings
from clrl_ros.learning.fitted.structure import Structure
from clrl_ros.learning.fitted.tables import Table
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats

SEARCH_EVERY = 0.15
"""The share of new experience after which tables are dropped and grown again."""
OLDEST = 0.2
"""The weight of the oldest record: what a state hides shifts as the policy improves."""


class RefitJob(NamedTuple):
    """All that a refit depends on, so that another process can do it."""

    schema: Schema
    settings: FittedSettings
    seed: int
    records: Records
    model: Arrays
    alarm: int | None
    """The step since which outcomes have been worse than predicted."""


class Result(NamedTuple):
    """The next model, the plan for exploring, and which of the job's records to keep."""

    model: Arrays
    curiosity: Arrays
    kept: Bits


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


def refit(job: RefitJob) -> Result:
    """Weigh the records, find the causes, fit the values, drop and grow tables, and fit again."""
    settings, previous = job.settings, Model.from_arrays(job.model)
    batch = Batch(job.records, job.schema)
    now, searched = int(batch.step[-1]), previous.searched
    rng = np.random.default_rng([job.seed, now])

    review = Review(batch, previous.policy, settings.gamma)
    changes = [step for step in previous.changes if step > batch.step[0]]
    if job.alarm is not None:
        changes = review.confirm(changes, job.alarm)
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
        relevance=relevance(policy, batch, rng),
    )
    kept = thinned(fit.graph.pair, settings.capacity_for(job.schema))
    return Result(model.arrays(), fit.curiosity().arrays(), kept)
