"""One refit: from the stored experience and the previous estimate to the next one."""

from typing import NamedTuple

import numpy as np

from clrl_ros.learning.experience.inputs import Inputs
from clrl_ros.learning.experience.memory import MAX_LABELS, find_memory, is_quantity
from clrl_ros.learning.experience.records import Records, thinned
from clrl_ros.learning.experience.windows import Steps
from clrl_ros.learning.fitted.changes import Changes, era_start, review
from clrl_ros.learning.fitted.estimate import Explorer, FittedEstimate
from clrl_ros.learning.fitted.relevance import DegreeTable, Foresight, relevance
from clrl_ros.learning.fitted.settings import FittedSettings
from clrl_ros.learning.fitted.smooth.coordinates import MAX_COORDINATES
from clrl_ros.learning.fitted.smooth.refit import refit_smooth
from clrl_ros.learning.fitted.teaching.leash import Leash
from clrl_ros.learning.fitted.teaching.teacher import Guided, guided, with_takeovers_penalised
from clrl_ros.learning.fitted.views.refit import refit_views
from clrl_ros.protocol.transition import Bits

SEARCH_GROWTH = 1.4
"""The memory is searched again once there is this many times the experience."""
REVIEW_EVERY = 100
"""The steps between looks for a change of the world, and between measures of relevance."""
STRETCH = 25
"""Where the past is needed, steps are dropped in stretches of this many."""


class Findings(NamedTuple):
    """What refits have found besides the values."""

    degrees: DegreeTable = {}
    foresight: Foresight = Foresight()
    changes: Changes = ()
    fitted_at: int = 0
    searched_at: int = 0
    """The steps of the last refit, and of the last search for memory."""

    def age(self, step: int) -> int:
        """The steps of the present era so far, counting from 1."""
        return step + 1 - era_start(self.changes)


class RefitJob(NamedTuple):
    """All that a refit depends on, so that another process can do it."""

    settings: FittedSettings
    seed: int
    records: Records
    previous: FittedEstimate
    findings: Findings
    guided: Guided | None
    leash: Leash


class RefitResult(NamedTuple):
    """The next estimate with its explorer, and which of the job's records to keep."""

    explorer: Explorer
    findings: Findings
    guided: Guided | None
    kept: Bits


def has_quantities(records: Records, inputs: Inputs) -> bool:
    """Whether a reading takes too many values for tables, or both the reward and the action do.

    For the latter, the action must have parts to generalise over, and the inputs must be few.
    """
    parts, numbers = inputs.parts, records['next_readings']
    has_many_actions = len(parts.names) > 1 and parts.size > MAX_LABELS
    if has_many_actions and len(inputs.schema.sensed) <= MAX_COORDINATES:
        numbers = np.column_stack([numbers, records['reward']])
    return bool(is_quantity(numbers).any())


def refit(job: RefitJob) -> RefitResult:
    """Find what of the past matters, fit the values, and measure what they depend on."""
    previous, found, inputs = job.previous, job.findings, job.previous.inputs
    steps = Steps.of(job.records, inputs.schema)
    now = int(steps.step[-1])
    rng = np.random.default_rng([job.seed, now])
    unseen = steps.take(np.flatnonzero(steps.step > found.fitted_at)[-1_000:])
    foresight = found.foresight.after(previous, unseen, job.settings.gamma)
    is_review = now // REVIEW_EVERY > found.fitted_at // REVIEW_EVERY
    changes = review(found.changes, previous, steps, rng) if is_review else found.changes

    usable = steps.step >= era_start(changes)
    searched_at = found.searched_at if changes == found.changes else era_start(changes)
    if now - era_start(changes) >= SEARCH_GROWTH * (searched_at - era_start(changes)):
        memory = find_memory(steps.take(usable), inputs.memory, np.random.default_rng(now))
        inputs, searched_at = Inputs(inputs.schema, memory), now
    usable &= steps.has_its_past(inputs.memory.depth)
    era = with_takeovers_penalised(steps if usable.all() else steps.take(usable))

    repeats = np.zeros(len(steps), np.intp)
    explorer: Explorer
    if has_quantities(job.records, inputs):
        explorer, stretch = refit_smooth(era, inputs, previous, job.settings, rng), STRETCH
    else:
        explorer, repeats[usable] = refit_views(era, inputs, previous, job.settings, rng)
        stretch = STRETCH if inputs.memory.depth else 1

    taught = guided(explorer.estimate, era, job.leash, job.guided, rng)

    degrees = {label: found.degrees.get(label, {}) for label in era.by_context(1)}
    if foresight.beats_chance and (is_review or not found.foresight.beats_chance):
        degrees = relevance(taught or explorer.estimate, era, rng)
    repeats[steps.step < era_start(changes)] = len(steps) - 1
    kept = thinned(steps.step, repeats, job.settings.capacity_for(inputs.schema), stretch)
    return RefitResult(
        explorer, Findings(degrees, foresight, changes, now, searched_at), taught, kept
    )
