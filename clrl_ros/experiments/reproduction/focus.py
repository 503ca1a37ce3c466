"""Learning after discovery: the learner senses only the group that was found to matter."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from clrl_ros.experiments.cells import Cell, Job
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.trial import run_trial
from clrl_ros.protocol.transition import Outcome
from clrl_ros.worlds.world import World


class Focused(World):
    """Keeps the context, and the one group that `focus` names for it; all else reads as off."""

    def __init__(self, world: World, focus: Mapping[str, str]) -> None:
        super().__init__(world.settings, world.seed)
        self.schema, self._world = world.schema, world
        self._masks = {context: self._mask(group) for context, group in focus.items()}

    def reset(self) -> Outcome:
        """Start an episode."""
        return self._narrowed(self._world.reset())

    def step(self, action: int) -> Outcome:
        """Execute an action."""
        return self._narrowed(self._world.step(action))

    def _mask(self, group: str) -> Any:
        kept = [*self.schema.context_bits, *self.schema.groups[group]]
        return np.isin(np.arange(len(self.schema.features)), kept)

    def _narrowed(self, outcome: Outcome) -> Outcome:
        context = self.schema.context_label(outcome.features[self.schema.context_bits])
        return outcome._replace(features=outcome.features & self._masks.get(context, True))


def discovered(job: Job) -> dict[str, str]:
    """The most relevant group in each context, at the end of a run."""
    table = job.result['relevance'] if job.result else {}
    return {context: max(degrees, key=degrees.get) for context, degrees in table.items()}


def run_focused_trial(cell: Cell) -> dict[str, Any]:
    """Run a trial whose worlds are narrowed to the cell's `focus`."""
    return run_trial(
        cell, lambda *task, **given: Focused(make_world(*task, **given), cell['focus'])
    )
