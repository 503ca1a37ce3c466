"""One step of a run, as `clrl explain --step` tells it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

from clrl_ros.errors import InputError, listed
from clrl_ros.learning.learner import Learner
from clrl_ros.protocol.logged_step import CHOOSERS, EXPLORING, FROZEN, OTHER, TRIAL
from clrl_ros.protocol.reordering import Reordering
from clrl_ros.runs.decision import Decision, decide, sensed_line
from clrl_ros.runs.step_log import ENDINGS, StepTable

_CHOSEN_BY = {
    EXPLORING: 'chosen while exploring',
    TRIAL: 'chosen by the frozen policy of that time',
    FROZEN: 'chosen by the frozen policy',
    OTHER: 'not chosen by the learner',
}


@dataclass(frozen=True)
class PastStep:
    """What happened, and the `decision` of a policy that has learned for `policy_steps` steps."""

    step: int
    active: list[str]
    readings: dict[str, float]
    applied: str
    chooser: str
    reward: float
    ending: str | None
    guards: list[list[str]]
    """The guards in force. Each is a list of features, of which at least one was on."""
    policy_steps: int
    decision: Decision

    def as_dict(self) -> dict[str, Any]:
        """As JSON data, in which a reading that is not finite is null."""
        readings = {name: x if isfinite(x) else None for name, x in self.readings.items()}
        own = {name: value for name, value in vars(self).items() if name != 'decision'}
        return {**own, 'readings': readings, **self.decision.as_dict()}

    def text(self, whole: bool = False) -> str:
        """In words."""
        ending = f'; the episode ended: {self.ending}' if self.ending else ''
        guards = '; '.join(' or '.join(features) for features in self.guards)
        forbidden = listed(self.decision.forbidden)
        lines = [
            f'step {self.step:,}: {self.applied}, {_CHOSEN_BY[self.chooser]}; '
            f'reward {self.reward:.3g}{ending}',
            sensed_line(self.active, self.readings, whole),
            f'guards in force: {guards or "some"}, forbidding {forbidden}'
            if forbidden
            else 'guards in force: none',
            '',
            f"the checkpoint's policy, after {self.policy_steps:,} steps of learning, chooses",
        ]
        return '\n'.join([*lines, self.decision.text(whole)])


def past_step(
    table: StepTable, step: int, learner: Learner, guards: Mapping[str, Sequence[str]]
) -> PastStep:
    """Look a step up, and put its situation to a learner. `guards` gives what each forbids."""
    schema, position = table.schema, table.position(step)
    if difference := schema.difference(learner.schema):
        raise InputError(f"the checkpoint does not fit the run's steps: it {difference}")
    row, here = table.rows[position], slice(position, position + 1)
    (sensed,), (legal,) = table.sensed(here), table.legal(here)
    order, index = Reordering(schema, learner.schema), learner.schema.action_index
    past = [(order.features(x), index[schema.actions[a]]) for x, a in table.past(position)]
    decision = decide(learner, order.features(sensed), order.legal(legal), past)
    active = schema.active(sensed)
    off = set(schema.features) - set(active)
    possible = {feature: actions for feature, actions in guards.items() if feature not in off}
    return PastStep(
        step,
        active,
        schema.numbers(sensed),
        schema.actions[row['action']],
        CHOOSERS[row['chooser']],
        float(row['reward']),
        ENDINGS[row['ending']],
        _guards_in_force(possible, set(decision.forbidden), active),
        learner.steps,
        decision,
    )


def _guards_in_force(
    guards: Mapping[str, Sequence[str]], forbidden: set[str], active: list[str]
) -> list[list[str]]:
    """A hidden feature is not observed, so it is known only by the actions that it forbids."""
    fitting = {name: set(actions) for name, actions in guards.items() if forbidden >= set(actions)}
    found = [[name] for name in fitting if name in active]
    for action in sorted(forbidden):
        suspects = [name for name, actions in fitting.items() if action in actions]
        if suspects:
            found.append(suspects)
    needed: list[list[str]] = []
    for suspects in sorted(found, key=len):
        if not any(set(known) <= set(suspects) for known in needed):
            needed.append(suspects)
    return needed
