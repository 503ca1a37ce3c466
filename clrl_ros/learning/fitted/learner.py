"""The online side of `fitted_cl`: acting, storing experience, and taking over each refit."""

import logging
import operator
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace

import numpy as np

from clrl_ros import limits
from clrl_ros.learning.checkpoint import Arrays, Checkpoint
from clrl_ros.learning.experience.records import Experience, Records
from clrl_ros.learning.experience.windows import Situation, Steps
from clrl_ros.learning.explanation import Explanation, View
from clrl_ros.learning.fitted.background import Background
from clrl_ros.learning.fitted.changes import era_start
from clrl_ros.learning.fitted.estimate import Estimate
from clrl_ros.learning.fitted.format1 import from_format_1
from clrl_ros.learning.fitted.refit import Findings, RefitJob, RefitResult, refit
from clrl_ros.learning.fitted.relevance import relevance
from clrl_ros.learning.fitted.rules import rules
from clrl_ros.learning.fitted.settings import FittedSettings
from clrl_ros.learning.fitted.state import LearnerState
from clrl_ros.learning.fitted.stored import from_arrays, to_arrays
from clrl_ros.learning.fitted.views.estimate import ViewEstimate
from clrl_ros.learning.fitted.views.exploration import ViewExplorer
from clrl_ros.learning.learner import Learner, greedy, greedy_at_random
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats, Past, Sensed, Transition

_LOGGER = logging.getLogger(__name__)
WAITS = 20, 2_000
"""The fewest and the most steps between refits."""
OWN_CHOICE = 0.1
"""While a teacher counts, the share of exploring steps that pay it no heed."""
_LONGEST_REFIT = 30.0  # s
_REFITS_AFRESH = 8


class FittedCL(Learner):
    """Categorization and learning, fitted to all stored experience."""

    algorithm = 'fitted_cl'
    settings_type = FittedSettings
    settings: FittedSettings
    takes_readings = True

    def __init__(self, schema: Schema, settings: FittedSettings, seed: int) -> None:
        super().__init__(schema, settings, seed)
        self.state = LearnerState(
            Experience(schema), ViewExplorer.unplanned(ViewEstimate.untrained(schema))
        )
        self._background: Background | None = None
        self._pending: Future[RefitResult] | None = None
        self._pending_since, self._failure = 0.0, ''

    @property
    def problem(self) -> str:
        waited = time.monotonic() - self._pending_since
        if self._pending and not self._pending.done() and waited > _LONGEST_REFIT:
            return f'a refit has not finished within {_LONGEST_REFIT:g} s, so the last policy stays'
        return self._failure

    @property
    def is_showing_frozen_policy(self) -> bool:
        return bool(self.state.trials.running) and self.state.trials.attempt.is_of_frozen

    @property
    def _frozen(self) -> Estimate:
        return self.state.trials.best(self.state.latest)

    def remembers(self) -> list[str]:
        return self._frozen.inputs.memory.describe(self.schema)

    def relevance_table(self) -> dict[str, dict[str, float]]:
        return {label: self._degrees(label) for label in self.state.findings.degrees}

    def relevance_intervals(self) -> dict[str, dict[str, tuple[float, float]]]:
        findings = self.state.findings
        otherwise = 0.0, 0.0, float(not findings.foresight.beats_chance)
        return {
            label: {group: own.get(group, otherwise)[1:] for group in self.schema.sensor_groups}
            for label, own in findings.degrees.items()
        }

    def rules(self) -> list[View]:
        if not self.state.findings.fitted_at:
            return []
        steps = Steps.of(self.state.experience.records, self.schema)
        return rules(self._frozen, steps)

    def refit_in_background(self) -> None:
        self._background = self._background or Background()

    def close(self) -> None:
        if self._background:
            self._background.close()
        self._background = self._pending = None

    def restore(self, checkpoint: Checkpoint) -> None:
        if checkpoint.format == 1:
            steps = operator.index(checkpoint.header['steps'])
            state = from_format_1(checkpoint.arrays, self.schema, steps)
            checkpoint = Checkpoint(checkpoint.header, to_arrays(state))
        super().restore(checkpoint)

    def inherit(self, records: Records, earlier: 'FittedCL') -> Iterator[float]:
        """Learn from another learner's steps, put in this schema. Yields the share that is done."""
        self.steps, state = earlier.steps, self.state
        state.experience.replace(records)
        state.findings = Findings(changes=earlier.state.findings.changes)
        state.leash = replace(earlier.state.leash, bar=[])
        for done in range(_REFITS_AFRESH if len(records) else 0):
            self._start_refit()
            yield (done + 1) / _REFITS_AFRESH
        # No step is new to these refits, so only the earlier learner can have shown foresight.
        if (foresight := earlier.state.findings.foresight).beats_chance and len(records):
            era = records[records['step'] >= era_start(state.findings.changes)]
            degrees = relevance(state.latest, Steps.of(era, self.schema), self.rng)
            state.findings = state.findings._replace(foresight=foresight, degrees=degrees)

    def _degrees(self, label: str) -> dict[str, float]:
        found = self.state.findings.degrees.get(label, {})
        zeros = dict.fromkeys(self.schema.sensor_groups, 0.0)
        return zeros | {group: figures[0] for group, figures in found.items()}

    def _situation(self, features: Sensed, past: Past | None) -> Situation:
        if past is None:
            return Situation(features, self.state.experience.past_of(features))
        checked = [
            (self._features(seen), self._action('the past action', action))
            for seen, action in list(past)[-limits.PAST_STEPS :]
        ]
        return Situation(features, checked)

    def _relevance(self, features: Sensed) -> dict[str, float]:
        return self._degrees(self.schema.context_label(features[self.schema.context_bits]))

    def _values(self, situation: Situation) -> Floats:
        return self._frozen.values(situation)

    def _explain(self, situation: Situation, action: int) -> Explanation:
        value, views = self._values(situation)[action], self._frozen.explain(situation, action)
        return Explanation(self.schema.actions[action], float(value), tuple(views))

    def _explore(self, situation: Situation, legal: Bits | None) -> int:
        return self._choose(situation, legal, None)

    def _explore_advised(self, situation: Situation, legal: Bits | None, advice: int) -> int:
        return self._choose(situation, legal, None if self.state.leash.outgrown_at else advice)

    def _choose(self, situation: Situation, legal: Bits | None, advice: int | None) -> int:
        state = self.state
        if state.trials.running:
            state.trials.told = greedy(state.trials.running.values(situation), legal)
            return state.trials.told
        if (state.guided or advice is not None) and self.rng.random() >= OWN_CHOICE:
            if state.guided:
                legal = state.guided.open_actions(situation, legal, advice)
            elif advice is not None:
                return advice
        age = state.findings.age(self.steps)
        if self.rng.random() < self.settings.epsilon + state.explorer.randomness(age):
            scores = np.zeros(len(self.schema.actions))
        else:
            scores = state.explorer.scores(situation, legal, age)
        return greedy_at_random(scores, legal, self.rng)

    def _learn(self, transition: Transition) -> None:
        if self._pending and self._pending.done():
            pending, self._pending = self._pending, None
            self._adopt(pending.result)
        state = self.state
        before = self._situation(transition.features, None)
        state.experience.add(self.steps, transition)
        state.explorer.follow(before, transition)
        state.leash.follow(transition)
        if transition.is_taught:
            state.refit_due = min(state.refit_due, self.steps + WAITS[0] + state.leash.lessons // 8)
        over = state.trials.follow(transition, state.latest, self.steps, self.settings.gamma)
        if over:
            state.leash.judge(over.total, over.steps, self.steps)
        if not self._pending and self.steps >= state.refit_due:
            self._start_refit()

    def _start_refit(self) -> None:
        state = self.state
        records = state.experience.records
        job = RefitJob(
            self.settings,
            self.seed,
            records,
            state.explorer.estimate,
            state.findings,
            state.guided,
            replace(state.leash),
        )
        if self._background:
            self._pending, self._pending_since = self._background.submit(job), time.monotonic()
        else:
            self._adopt(lambda: refit(job))
        informed = np.count_nonzero(~records['unknown'].any(1))
        wait = min(state.explorer.patience(state.findings.age(self.steps)), informed / 8)
        state.refit_due = self.steps + int(np.clip(wait, *WAITS))

    def _adopt(self, outcome: Callable[[], RefitResult]) -> None:
        state = self.state
        try:
            result = outcome()
        except Exception as error:
            self._failure = f'a refit failed, so the last policy stays: {error!r}'
            _LOGGER.error('%s', self._failure)
            excess = len(state.experience.records) - self.settings.capacity_for(self.schema)
            state.experience.keep(np.zeros(max(excess, 0), bool))
            return
        if result.findings.changes != state.findings.changes:
            state.trials.dethrone()
        state.explorer, state.findings, self._failure = result.explorer, result.findings, ''
        state.guided = result.guided
        state.experience.keep(result.kept)

    def _state(self) -> Arrays:
        return to_arrays(self.state)

    def _restore(self, arrays: Arrays) -> None:
        self.state = from_arrays(arrays, self.schema)
