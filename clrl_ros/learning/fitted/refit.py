"""One refit: from the stored experience and the previous estimate to the next one."""

from typing import NamedTuple

import numpy as np

from clrl_ros.learning.fitted.estimate import Estimate, Explorer
from clrl_ros.learning.fitted.experience import Records, thinned
from clrl_ros.learning.fitted.memory import find_memory, is_quantity
from clrl_ros.learning.fitted.relevance import DegreeTable, Foresight, relevance
from clrl_ros.learning.fitted.settings import FittedSettings
from clrl_ros.learning.fitted.smooth.refit import refit_smooth
from clrl_ros.learning.fitted.views.refit import refit_views
from clrl_ros.learning.fitted.windows import Steps
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits

SEARCH_GROWTH = 1.4
"""The memory is searched again once there is this many times the experience."""
STRETCH = 25
"""Where the past is needed, steps are dropped in stretches of this many."""


class Findings(NamedTuple):
    """What refits have found besides the values."""

    degrees: DegreeTable = {}
    foresight: Foresight = Foresight()
    fitted_at: int = 0
    searched_at: int = 0
    """The steps of the last refit, and of the last search for memory."""
    changed_at: int = 0
    """The step at which the world last changed."""


class RefitJob(NamedTuple):
    """All that a refit depends on, so that another process can do it."""

    schema: Schema
    settings: FittedSettings
    seed: int
    records: Records
    previous: Estimate
    findings: Findings
    alarm: int | None
    """The step since which outcomes have been worse than predicted."""


class RefitResult(NamedTuple):
    """The next estimate with its explorer, and which of the job's records to keep."""

    explorer: Explorer
    findings: Findings
    kept: Bits


def refit(job: RefitJob) -> RefitResult:
    """Find what of the past matters, fit the values, and measure what they depend on."""
    steps, previous, found = Steps.of(job.records, job.schema), job.previous, job.findings
    now = int(steps.step[-1])
    rng = np.random.default_rng([job.seed, now])
    unseen = steps.take(np.flatnonzero(steps.step > found.fitted_at)[-1_000:])
    foresight = found.foresight.after(previous, unseen, job.settings.gamma)

    memory, searched_at = previous.memory, found.searched_at
    if now >= SEARCH_GROWTH * searched_at:
        memory, searched_at = find_memory(steps, np.random.default_rng(now)), now
    usable = steps.has_its_past(memory.depth)
    whole = steps if usable.all() else steps.take(usable)

    repeats = np.zeros(len(steps), np.intp)
    stretch, changed_at = STRETCH, found.changed_at
    explorer: Explorer
    if is_quantity(job.records['next_readings']).any():
        explorer = refit_smooth(whole, memory, previous, job.settings, rng)
    else:
        explorer, changed_at, repeats[usable] = refit_views(
            whole, memory, previous, job.settings, job.alarm, rng
        )
        stretch = STRETCH if memory.depth else 1

    degrees: DegreeTable = {label: {} for label in whole.by_context(1)}
    if foresight.beats_chance:
        degrees = relevance(explorer.estimate, whole, rng)
    kept = thinned(steps.step, repeats, job.settings.capacity_for(job.schema), stretch)
    return RefitResult(explorer, Findings(degrees, foresight, now, searched_at, changed_at), kept)
