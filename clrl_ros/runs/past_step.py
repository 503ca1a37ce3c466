"""One step of a run, as `clrl explain --step` tells it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

from clrl_ros.errors import InputError, listed
from clrl_ros.learning.learner import Learner
from clrl_ros.protocol.logged_step import CHOOSERS, EXPLORING, FROZEN, OTHER, TEACHER, TRIAL
from clrl_ros.protocol.reordering import Reordering
from clrl_ros.runs.decision import Decision, decide, sensed_line
from clrl_ros.runs.step_log import ENDINGS, StepTable, guard_bit

_CHOSEN_BY = {
    EXPLORING: 'chosen while exploring',
    TRIAL: 'chosen by the frozen policy of that time',
    FROZEN: 'chosen by the frozen policy',
    OTHER: 'not chosen by the learner',
    TEACHER: 'chosen by a teacher',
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
    guards: list[str]
    """The features of the guards in force."""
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
        guards = listed(self.guards)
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
    hidden = guards.keys() - schema.feature_index.keys()
    on = {*active, *(feature for feature in hidden if int(row['guards']) & guard_bit(feature))}
    in_force = [
        f for f, actions in guards.items() if f in on and {*actions} <= {*decision.forbidden}
    ]
    return PastStep(
        step,
        active,
        schema.numbers(sensed),
        schema.actions[row['action']],
        CHOOSERS[row['chooser']],
        float(row['reward']),
        ENDINGS[row['ending']],
        in_force,
        learner.steps,
        decision,
    )
