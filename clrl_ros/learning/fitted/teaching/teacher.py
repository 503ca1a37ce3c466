"""What the teacher would do, and values that keep to it.

A *lesson* is a step that a teacher took, or on which a controller gave advice.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from clrl_ros.learning.experience.inputs import Inputs
from clrl_ros.learning.experience.records import NONE
from clrl_ros.learning.experience.windows import Situation, Steps
from clrl_ros.learning.explanation import View
from clrl_ros.learning.fitted.estimate import Estimate, Question
from clrl_ros.learning.fitted.teaching.forest import Forest
from clrl_ros.learning.fitted.teaching.leash import CLOSE, Leash
from clrl_ros.learning.learner import greedy
from clrl_ros.protocol.transition import Bits, Floats, Ints, Sensed

MAX_LESSONS, FEWEST_OWN = 3_000, 100
RIVAL = 0.6
"""The teacher approves of actions that it takes this often, against its likeliest one."""
UNSEEN = 0.75
"""And of all actions where this share of the steps had no teacher."""
STALE = 0.13
NEGLIGIBLE = 1e-4
"""The least margin, as a share of the largest reward."""


class Teacher(NamedTuple):
    """The forest's classes are the `actions`, among which `NONE` stands for having no teacher."""

    inputs: Inputs
    forest: Forest
    actions: Ints
    fitted_at: int

    @classmethod
    def fit(
        cls, steps: Steps, lessons: Ints, inputs: Inputs, rng: np.random.Generator
    ) -> 'Teacher':
        """Learn the latest lessons, beside half as many steps that had none."""
        taught, own = np.flatnonzero(lessons != NONE), np.flatnonzero(lessons == NONE)
        latest = taught[-MAX_LESSONS:]
        index = np.append(latest, rng.permutation(own)[: max(len(latest) // 2, FEWEST_OWN)])
        actions, labels = np.unique(lessons[index], return_inverse=True)
        rows = inputs.read(steps.before.take(index))
        forest = Forest.fit(rows, labels, inputs.is_bit, inputs.schema.context_bits, rng)
        return cls(inputs, forest, actions, int(steps.step[-1]))

    def is_stale(self, steps: Steps, lessons: Ints) -> bool:
        """Whether a takeover has ended since the fit, or a fair share of the steps is new."""
        is_new, is_taught = steps.step > self.fitted_at, steps.records['is_taught']
        share = max(is_new.mean(), is_new[lessons != NONE][-MAX_LESSONS:].mean())
        return bool(share > STALE or (is_taught[is_new].any() and not is_taught[-1]))

    def approves(self, rows: Sensed) -> Bits:
        """For each row of inputs, whether the teacher might take each action."""
        shares = np.zeros((len(rows), self.inputs.parts.size + 1))
        shares[:, self.actions] = self.forest.shares_of(rows)
        unseen, shares = shares[:, NONE, None], shares[:, :NONE]
        return np.asarray((shares >= RIVAL * shares.max(1, keepdims=True)) | (unseen > UNSEEN))


@dataclass
class Guided(Estimate):
    """An action that the teacher would not take must beat those that it would by a `margin`."""

    inputs: Inputs
    own: Estimate
    teacher: Teacher
    margin: float

    @property
    def used(self) -> Ints:
        return np.union1d(self.own.used, self.teacher.forest.used)

    def values_of(self, rows: Sensed) -> Floats:
        return self.own.values_of(rows) - self.margin * ~self.teacher.approves(rows)

    def open_actions(self, situation: Situation, legal: Bits | None, advice: int | None) -> Bits:
        """The legal actions to explore among: the teacher's, unless another beats them."""
        actions = np.arange(self.inputs.parts.size)
        approved = self._approved(situation) if advice is None else actions == advice
        best = greedy(self.own.values(situation) - self.margin * ~approved, legal)
        if not approved[best]:
            return np.asarray(actions == best)
        return approved if legal is None else approved & legal

    def explain(self, situation: Situation, action: int) -> list[View]:
        is_approved = self._approved(situation)[action]
        condition = 'the teacher would' if is_approved else 'the teacher would not'
        value = 0.0 if is_approved else -self.margin
        name = self.inputs.schema.actions[action]
        return [*self.own.explain(situation, action), View((condition,), name, value)]

    def questions(self, rows: Sensed) -> list[Question]:
        each, asked = super().questions(rows), self.own.questions(rows)
        return asked + [each[at] for at in np.setdiff1d(self.teacher.forest.used, self.own.used)]

    def _approved(self, situation: Situation) -> Bits:
        return np.asarray(self.teacher.approves(self.inputs.read(situation.windows()))[0])


def guided(
    own: Estimate,
    steps: Steps,
    leash: Leash,
    earlier: Guided | None,
    rng: np.random.Generator,
) -> Guided | None:
    """Keep to the teacher, but for the widest disagreements: a share of `leash.freedom`."""
    if not leash.is_on:
        return None
    freedom, outgrown_at = leash.freedom, leash.outgrown_at
    steps = steps.take(steps.legal().sum(1) > 1)  # What a guard has forced says nothing.
    advice = NONE if outgrown_at else steps.records['advice']
    lessons = np.where(
        steps.records['is_taught'] & (steps.step > outgrown_at), steps.action, advice
    )
    taught = np.flatnonzero(lessons != NONE)
    if not len(taught):
        return None
    teacher = earlier.teacher if earlier else None
    if teacher is None or teacher.inputs != own.inputs or teacher.is_stale(steps, lessons):
        teacher = Teacher.fit(steps, lessons, own.inputs, rng)
    sample = steps.take(rng.permutation(taught)[: 5_000 // own.inputs.parts.size + 50])
    rows, legal = own.inputs.read(sample.before), sample.legal()
    values, approved = np.where(legal, own.values_of(rows), -np.inf), teacher.approves(rows) & legal
    gaps = values.max(1) - np.where(approved, values, -np.inf).max(1)
    least = NEGLIGIBLE * (np.abs(steps.reward).max() or 1.0)
    gaps = np.append(gaps[np.isfinite(gaps) & (gaps > least)], least)
    # The factor lets the freedom tell even where all gaps are alike.
    margin = np.quantile(gaps, 1 - freedom) * (1 + CLOSE - freedom)
    margin = margin if freedom else 10 * np.ptp(values[legal]) + least
    return Guided(own.inputs, own, teacher, float(margin))


def with_takeovers_penalised(steps: Steps) -> Steps:
    """The learner's last step before a takeover costs as much as the largest reward or penalty."""
    is_taught = steps.records['is_taught']
    # The robot may have stood in between, so the next step need not start where this one ended.
    goes_on = np.append(np.diff(steps.step) == 1, False)
    goes_on &= ~(steps.terminated | steps.records['truncated'])
    overruled = ~is_taught & np.roll(is_taught, -1) & goes_on
    if not overruled.any():
        return steps
    records = steps.records.copy()
    records['reward'][overruled] -= np.abs(steps.reward).max() or 1.0
    return replace(steps, records=records)
