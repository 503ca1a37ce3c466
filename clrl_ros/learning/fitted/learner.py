"""The online side of `fitted_cl`: acting, storing experience, and deciding when to refit."""

import json
import logging
from dataclasses import asdict, dataclass

import numpy as np

from clrl_ros.learning.checkpoint import Arrays
from clrl_ros.learning.explanation import Explanation, View
from clrl_ros.learning.fitted import summary
from clrl_ros.learning.fitted.curiosity import Curiosity
from clrl_ros.learning.fitted.experience import Batch, Experience
from clrl_ros.learning.fitted.model import Model
from clrl_ros.learning.fitted.refit import FittedSettings, Job, Result, refit
from clrl_ros.learning.learner import Learner, greedy_at_random
from clrl_ros.learning.schema import Schema
from clrl_ros.learning.transition import Bits, Floats, Transition

OPTIMISM = 2.5
EAGER = 1e4
WORTH = 0.03
DET = 0.85
SPELL = 40
EARLY = 4.0
ENDS = 4.0
CURIOUS = 10.0
GROWTH = 1.12
SLACK, ALARM = 0.2, 15.0


@dataclass
class Progress:
    """What decides the time of the next refit."""

    due: int = 20
    events: int = 0
    endings: int = 0
    events_due: int = 1
    low: float = 0.0
    high: float = 0.0
    disappointment: float = 0.0
    since: int = 0
    fitted: int = 0
    curious: bool = False
    flat: bool = True


class FittedCL(Learner):
    """Categorization and learning, fitted to all stored experience."""

    algorithm = 'fitted_cl'
    settings_type = FittedSettings
    settings: FittedSettings

    def __init__(self, schema: Schema, settings: FittedSettings, seed: int) -> None:
        super().__init__(schema, settings, seed)
        actions = len(schema.actions)
        self.experience = Experience(schema)
        self.model = Model.untrained(actions)
        nothing = np.zeros(0, np.intp)
        self.curiosity = Curiosity.of(np.ones(1, np.uint64), np.ones((1, actions), bool), nothing, nothing, np.zeros(0), 0.5)
        self.progress = Progress()
        self.capacity = min(settings.capacity, max(1_000, 50_000_000 // (len(schema.features) + 20 * actions)))

    def relevance_table(self) -> dict[str, dict[str, float]]:
        zeros = dict.fromkeys(self.schema.sensor_groups, 0.0)
        return {label: zeros | degrees for label, degrees in self.model.relevance.items()}

    def rules(self) -> list[View]:
        if not len(self.experience.records):
            return []
        batch = Batch(self.experience.records, self.schema)
        return summary.rules(self.model.policy, batch, self.model.relevance)

    def _relevance(self, features: Bits) -> dict[str, float]:
        label = self.schema.context_label(features[self.schema.context_bits])
        return dict.fromkeys(self.schema.sensor_groups, 0.0) | self.model.relevance.get(label, {})

    def _values(self, features: Bits) -> Floats:
        return self.model.policy.situation(features).values

    def _explain(self, features: Bits, action: int) -> Explanation:
        name = self.schema.actions[action]
        views = self.model.policy.explain(features, action, name)
        return Explanation(name, float(self._values(features)[action]), tuple(views))

    def _age(self) -> int:
        return self.steps - max(self.model.changes, default=0) + 1

    def _explore(self, features: Bits, legal: Bits | None) -> int:
        situation, curiosity, model = self.model.policy.situation(features), self.curiosity, self.model
        row = curiosity.row(situation.state)
        clueless = self.progress.flat
        if self.rng.random() < self.settings.epsilon + EARLY / self._age() ** 0.5 * (not model.deterministic and not (clueless and model.small)) * (1 + ENDS * self.progress.endings / (self.steps + 1)):
            return greedy_at_random(np.zeros(len(situation.values)), legal, self.rng)
        doubt = situation.doubt / (1 + situation.doubt * curiosity.fresh[row] / model.spreads.noise)
        novelty = curiosity.novelty(row)
        most = (novelty if legal is None else novelty[legal]).max()
        eager = clueless or (self.progress.curious and most > WORTH)
        bonus = OPTIMISM * np.sqrt(doubt) + (EAGER / (most + 1e-30) if eager else 0.1) * novelty
        return greedy_at_random(situation.values / situation.scale + bonus, legal, self.rng)

    def _learn(self, transition: Transition) -> None:
        features, action, reward, after, terminated, _, legal = transition
        progress, policy = self.progress, self.model.policy
        self.experience.add(self.steps, transition)
        here, there = policy.situation(features), policy.situation(after)
        self.curiosity.add(here.state, action, None if terminated else there.state, legal)
        ahead = 0 if terminated else (there.values if legal is None else there.values[legal]).max()
        error = (reward + self.settings.gamma * ahead - here.values[action]) / here.scale
        surprise = float(error / (self.model.spreads.noise + here.doubt[action]) ** 0.5)
        progress.disappointment = max(0.0, progress.disappointment - min(max(surprise, -3), 3) - SLACK)
        if not progress.disappointment:
            progress.since = self.steps + 1
        progress.endings += terminated
        progress.flat &= reward == 0
        record = not progress.low <= reward <= progress.high
        progress.low, progress.high = min(progress.low, reward), max(progress.high, reward)
        progress.events += terminated or here.context != there.context or record
        if self.steps % SPELL == 0:
            share = (8 if self.model.deterministic else 1) * CURIOUS / self._age() ** 0.5
            share = min(share, DET if self.model.deterministic else 0.5, 2 * self._age() / (self.curiosity.untried() + 1))
            progress.curious = bool(self.rng.random() < share)
        alarmed = progress.disappointment > ALARM
        waited = self.steps - progress.fitted
        early = (alarmed or progress.events >= progress.events_due) and waited > 10 + 0.03 * min(self.steps, self.capacity)
        if self.steps >= progress.due or early:
            records = self.experience.records
            alarm = progress.since if alarmed else None
            self._adopt(refit(Job(self.schema, self.settings, self.seed, records, self.model.arrays(), alarm, self.capacity)))
            progress.due = self.steps + int(min(max(20, (GROWTH - 1) * self._age(), 0.02 * len(records)), self.capacity / 4))
            progress.events_due = int(1.3 * progress.events) + 1
            progress.fitted = self.steps
            if alarmed:
                progress.disappointment, progress.since = 0.0, self.steps + 1

    def _adopt(self, result: Result) -> None:
        self.model, self.curiosity = Model.from_arrays(result.model), Curiosity(result.curiosity)
        if not result.keep.all():
            records = self.experience.records
            self.experience.replace(records[np.pad(result.keep, (0, len(records) - len(result.keep)), constant_values=True)])

    def _state(self) -> Arrays:
        return {
            'experience': self.experience.records,
            'progress': np.frombuffer(json.dumps(asdict(self.progress)).encode(), np.uint8),
            **{f'model.{name}': array for name, array in self.model.arrays().items()},
            **{f'curiosity.{name}': array for name, array in self.curiosity.arrays().items()},
        }

    def _restore(self, arrays: Arrays) -> None:
        def part(prefix: str) -> Arrays:
            return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

        self.experience.replace(arrays['experience'])
        self.progress = Progress(**json.loads(arrays['progress'].tobytes()))
        self.model, self.curiosity = Model.from_arrays(part('model.')), Curiosity(part('curiosity.'))
