"""One refit: from the stored experience and the previous model to the next model."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clrl_ros.learning.checkpoint import Arrays
from clrl_ros.learning.fitted import drift, summary
from clrl_ros.learning.fitted.experience import Batch, Records, thinned
from clrl_ros.learning.fitted.fit import Fit
from clrl_ros.learning.fitted.growth import MAX_TABLE, Growth
from clrl_ros.learning.fitted.keys import crossed, numbered
from clrl_ros.learning.fitted.model import Model
from clrl_ros.learning.fitted.structure import Structure
from clrl_ros.learning.fitted.tables import Grid, Table
from clrl_ros.learning.schema import Schema
from clrl_ros.learning.transition import Bits, Floats, Ints
from clrl_ros.settings import Settings, setting


SEARCH_EVERY = 0.15
RECENCY = 0.7

@dataclass(frozen=True)
class FittedSettings(Settings):
    """The same defaults serve every task."""

    gamma: float = setting(0.99, 'Discount factor.', 0.0, 1.0)
    epsilon: float = setting(0.02, 'Share of random actions in the long run.', 0.0, 1.0)
    capacity: int = setting(40_000, 'Transitions kept.', 1_000, 1_000_000)
    max_weights: int = setting(1_200, 'Weights in all tables together.', 100, 10_000)


class Job(NamedTuple):
    """All that a refit depends on, so that another process can do it."""

    schema: Schema
    settings: FittedSettings
    seed: int
    records: Records
    model: Arrays
    alarm: int | None
    """The step since which outcomes have been worse than predicted."""
    capacity: int


class Result(NamedTuple):
    """The next model, the plan for exploring, and which of the job's records to keep."""

    model: Arrays
    curiosity: Arrays
    keep: Bits


def _outlook(batch: Batch, model: Model, gamma: float) -> tuple[Floats, list[Ints], Floats]:
    """By the previous policy: the value after each record, its pair, and its scale."""
    policy = model.policy
    bits = batch.observations[policy.reader.bits]
    packed = np.ascontiguousarray(np.packbits(np.pad(bits, ((0, 1), (0, 0))), axis=0).T)
    _, first, index = np.unique(packed.view(f'V{packed.shape[1]}').ravel(), return_index=True, return_inverse=True)
    bits, before, after = bits[:, first].T, index[: batch.size], index[batch.size :]
    table = policy.values(bits)
    values = table[after]
    ahead = np.where(batch.legal('next_legal', slice(None)), values, -np.inf).max(1)
    contexts, keys, _ = policy._look_up(bits)
    states = numbered(keys[np.arange(len(keys)), contexts - len(policy.means)])
    errors = batch.reward + gamma * ~batch.terminated * ahead - table[before, batch.action]
    partitions = [crossed(cells[before], batch.action) for cells in (states, table.argmax(1))]
    return ahead, partitions, errors / policy.scales[contexts[before]]


def refit(job: Job) -> Result:
    """Find the causes, fit the values, drop and grow tables, and fit again."""
    batch, settings, previous = Batch(job.records, job.schema), job.settings, Model.from_arrays(job.model)
    rng = np.random.default_rng([job.seed, int(batch.step[-1])])
    unit = float(np.abs(batch.reward).max()) or 1.0
    ahead, pairs, targets = _outlook(batch, previous, settings.gamma)
    batch.reward /= unit
    ahead /= unit
    changes = [step for step in previous.changes if step > batch.step[0]]
    if job.alarm is not None:
        changes = drift.confirmed(targets, pairs, batch.step, changes, job.alarm)
    weights = drift.weigh(targets, pairs, batch.step, changes)

    structure = Structure(batch, previous.policy.lexicon, weights, max(changes, default=0))
    if not structure.deterministic:
        weights = weights * ((np.arange(batch.size) + 1) / batch.size * 0.9 + 0.1) ** RECENCY
    grown = [table for table in previous.grown if structure.valid(table)]
    fit = Fit(batch, structure, grown, settings.max_weights)
    fit.solve(weights, settings.gamma, ahead, previous.priors, previous.spreads, 1)

    searched = previous.searched
    if batch.step[-1] - searched >= SEARCH_EVERY * min(batch.size, batch.step[-1] - max(changes, default=0)):
        searched, needless = int(batch.step[-1]), fit.needless()
        growth = Growth(batch, structure.columns, structure.actions, fit.errors(), weights)
        kept = [t for t in grown if (t not in needless if t in fit.families else growth.holds(t))]
        remembered = [Table(Grid(grid.guard[: len(structure.lexicon.context)], grid.variables)) for grid in fit.memory]
        kept += growth.grow([*structure.tables, *kept], remembered, fit.room, rng)
        if kept != grown:
            ahead, priors, spreads, grown = fit.values.ahead, fit.priors, fit.spreads, kept
            fit = Fit(batch, structure, grown, settings.max_weights)
            fit.solve(weights, settings.gamma, ahead, priors, spreads, 2)

    policy = fit.policy(unit)
    model = Model(
        policy,
        grown,
        fit.priors,
        fit.spreads,
        changes,
        structure.deterministic,
        summary.relevance(policy, batch, rng),
        searched,
        structure.whole.small,
    )
    keep = thinned(fit.graph.pair, job.capacity) if batch.size > job.capacity else np.ones(batch.size, bool)
    return Result(model.arrays(), fit.curiosity().arrays(), keep)
