"""The online side of `fitted_cl`: acting, storing experience, and taking over each refit."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future

import numpy as np

from clrl_ros.learning.checkpoint import Arrays, from_json, to_json
from clrl_ros.learning.explanation import Explanation, View
from clrl_ros.learning.fitted.background import Background
from clrl_ros.learning.fitted.curiosity import Curiosity
from clrl_ros.learning.fitted.experience import Batch, Experience
from clrl_ros.learning.fitted.exploration import SPELL, Exploration
from clrl_ros.learning.fitted.model import Model
from clrl_ros.learning.fitted.probation import Probation
from clrl_ros.learning.fitted.refit import RefitJob, Result, refit
from clrl_ros.learning.fitted.rules import rules
from clrl_ros.learning.fitted.schedule import RefitSchedule
from clrl_ros.learning.fitted.settings import FittedSettings
from clrl_ros.learning.learner import Learner, greedy, greedy_at_random
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats, Transition

_LOGGER = logging.getLogger(__name__)
_LONGEST_REFIT = 30.0  # s


class FittedCL(Learner):
    """Categorization and learning, fitted to all stored experience."""

    algorithm = 'fitted_cl'
    settings_type = FittedSettings
    settings: FittedSettings

    def __init__(self, schema: Schema, settings: FittedSettings, seed: int) -> None:
        super().__init__(schema, settings, seed)
        self.experience = Experience(schema)
        self.model = self._tried = Model.untrained(len(schema.actions))
        self._curiosity = Curiosity.blank(len(schema.actions))
        self._exploration, self._schedule, self._trial = Exploration(), RefitSchedule(), Probation()
        self._background: Background | None = None
        self._pending: Future[Result] | None = None
        self._pending_since, self._failure = 0.0, ''

    @property
    def problem(self) -> str:
        waited = time.monotonic() - self._pending_since
        if self._pending and not self._pending.done() and waited > _LONGEST_REFIT:
            return f'a refit has not finished within {_LONGEST_REFIT:g} s, so the last policy stays'
        return self._failure

    @property
    def _frozen(self) -> Model:
        """The model behind the greedy policy: the latest, unless an earlier one is proven."""
        return self._tried if self._trial.proven else self.model

    def relevance_table(self) -> dict[str, dict[str, float]]:
        zeros = dict.fromkeys(self.schema.sensor_groups, 0.0)
        return {label: zeros | degrees for label, degrees in self._frozen.relevance.items()}

    def rules(self) -> list[View]:
        if not self._frozen.relevance:
            return []
        batch = Batch(self.experience.records, self.schema)
        return rules(self._frozen.policy, batch, self._frozen.relevance)

    def refit_in_background(self) -> None:
        self._background = self._background or Background()

    def close(self) -> None:
        if self._background:
            self._background.close()
        self._background = self._pending = None

    def _relevance(self, features: Bits) -> dict[str, float]:
        label = self.schema.context_label(features[self.schema.context_bits])
        return dict.fromkeys(self.schema.sensor_groups, 0.0) | self._frozen.relevance.get(label, {})

    def _values(self, features: Bits) -> Floats:
        return self._frozen.policy.situation(features).values

    def _explain(self, features: Bits, action: int) -> Explanation:
        name = self.schema.actions[action]
        views = self._frozen.policy.explain(features, action, name)
        return Explanation(name, float(self._values(features)[action]), tuple(views))

    def _explore(self, features: Bits, legal: Bits | None) -> int:
        if self._trial.running:
            return greedy(self._tried.policy.situation(features).values, legal)
        model, exploration = self.model, self._exploration
        if self.rng.random() < self.settings.epsilon + exploration.randomness(model, self.steps):
            scores = np.zeros(len(self.schema.actions))
        else:
            situation = model.policy.situation(features)
            scores = exploration.scores(situation, legal, model, self._curiosity)
        return greedy_at_random(scores, legal, self.rng)

    def _learn(self, transition: Transition) -> None:
        if self._pending and self._pending.done():
            pending, self._pending = self._pending, None
            self._adopt(pending.result)
        self.experience.add(self.steps, transition)
        self._follow(transition)
        self._judge(transition)
        if not self._pending and self._schedule.is_due(self.steps):
            records, model, alarm = self.experience.records, self.model, self._schedule.alarm
            job = RefitJob(self.schema, self.settings, self.seed, records, model.arrays(), alarm)
            if self._background:
                self._pending, self._pending_since = self._background.submit(job), time.monotonic()
            else:
                self._adopt(lambda: refit(job))
            self._schedule.postpone(self.steps, self.model.age(self.steps), len(records))

    def _follow(self, transition: Transition) -> None:
        """Update what cannot wait for the next refit."""
        features, action, reward, after, terminated, _, legal = transition
        model, curiosity = self.model, self._curiosity
        here, there = model.policy.situation(features), model.policy.situation(after)
        curiosity.add(here.state, action, None if terminated else there.state, legal)
        self._exploration.note(transition)
        if self.steps % SPELL == 0:
            self._exploration.start_spell(model, curiosity, self.steps, self.rng.random())
        ahead = 0 if terminated else (there.values if legal is None else there.values[legal]).max()
        error = (reward + self.settings.gamma * ahead - here.values[action]) / here.scale
        surprise = float(error / (model.spreads.noise + here.doubt[action]) ** 0.5)
        self._schedule.note(
            self.steps, reward, terminated or here.context != there.context, surprise
        )

    def _judge(self, transition: Transition) -> None:
        """Keep the trial's record; between trials, the latest model replaces one with no credit."""
        trial, as_told = self._trial, False
        if trial.running:
            values = self._tried.policy.situation(transition.features).values
            as_told = transition.action == greedy(values, self.experience.last_legal())
        trial.note(transition, as_told, self.steps)
        if self.model.changes != self._tried.changes:
            trial.credit = 0
        if not trial.credit and (transition.ended or not trial.running):
            self._tried = self.model

    def _adopt(self, outcome: Callable[[], Result]) -> None:
        try:
            result = outcome()
        except Exception as error:
            self._failure = f'a refit failed, so the last policy stays: {error!r}'
            _LOGGER.error('%s', self._failure)
            excess = len(self.experience.records) - self.settings.capacity_for(self.schema)
            self.experience.keep(np.zeros(max(excess, 0), bool))
            self._curiosity = Curiosity.blank(len(self.schema.actions))
            return
        self.model, self._curiosity = Model.from_arrays(result.model), Curiosity(**result.curiosity)
        self.experience.keep(result.kept)
        self._failure = ''

    def _state(self) -> Arrays:
        tried = self._tried.arrays() if self._trial.running or self._trial.credit else {}
        return {
            'experience': self.experience.records,
            'exploration': to_json(vars(self._exploration)),
            'trial': to_json(vars(self._trial)),
            'schedule': to_json(vars(self._schedule)),
            **{f'model.{name}': array for name, array in self.model.arrays().items()},
            **{f'tried.{name}': array for name, array in tried.items()},
            **{f'curiosity.{name}': array for name, array in self._curiosity.arrays().items()},
        }

    def _restore(self, arrays: Arrays) -> None:
        def part(prefix: str) -> Arrays:
            names = [name for name in arrays if name.startswith(prefix)]
            return {name.removeprefix(prefix): arrays[name].copy() for name in names}

        self.experience.replace(arrays['experience'])
        self._exploration = Exploration(**from_json(arrays['exploration']))
        self._schedule = RefitSchedule(**from_json(arrays['schedule']))
        self.model = Model.from_arrays(part('model.'))
        self._trial = Probation(**from_json(arrays['trial']))
        self._tried = Model.from_arrays(part('tried.')) if part('tried.') else self.model
        self._curiosity = Curiosity(**part('curiosity.'))
