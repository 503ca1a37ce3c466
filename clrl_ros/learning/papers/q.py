"""Tabular Q-learning: the baseline of both papers, and the thread that `biased_q` runs many of."""

from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np

from clrl_ros.learning.checkpoint import Arrays
from clrl_ros.learning.explanation import Explanation, View
from clrl_ros.learning.learner import Learner, greedy, greedy_at_random
from clrl_ros.learning.papers.q_table import QTable
from clrl_ros.protocol.names import value_of
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats, Ints, Transition
from clrl_ros.settings import Settings, setting

_MAX_RULES = 500


def bellman_update(q: Floats, target: Floats | float, alpha: Floats | float) -> Floats:
    """Equation 3 of Luo, Bell and McCollum, with target = r + gamma max Q(s', a')."""
    return q + alpha * (target - q)


@dataclass(frozen=True)
class TableSettings(Settings):
    """What `q` and `biased_q` have in common."""

    gamma: float = setting(0.5, 'Discount of later rewards.', 0, 1)
    epsilon: float = setting(0.8, 'Chance of a random action in training.', 0, 1)
    memory_mb: int = setting(64, 'Size at which the table forgets its rarest states.', 1, 900)


@dataclass(frozen=True)
class QSettings(TableSettings):
    """The learning rate is alpha / n ** alpha_decay, at the nth try of an action in a state."""

    alpha: float = setting(1.0, 'Learning rate at the first try of an action in a state.', 0, 1)
    alpha_decay: float = setting(0.7, 'The rate falls as tries to this power; 0 fixes it.', 0, 1)


class TabularQ(Learner):
    """One thread, which sees every feature and so gives every group a degree of 1."""

    algorithm = 'q'
    settings_type: ClassVar[type[Settings]] = QSettings

    def __init__(self, schema: Schema, settings: TableSettings, seed: int) -> None:
        super().__init__(schema, settings, seed)
        self.table = QTable(self._scopes(), len(schema.actions), settings.memory_mb)
        self._contexts: dict[bytes, None] = {}
        self._lone = np.array([value_of(name) is None for name in schema.features])
        self._words = np.array(
            [[f'not {name}' for name in schema.features], schema.features], object
        )

    def relevance_table(self) -> dict[str, dict[str, float]]:
        """The degrees in each context seen so far."""
        return {
            self.schema.context_label(np.frombuffer(context, bool)): self._degrees(context)
            for context in self._contexts
        }

    def rules(self) -> list[View]:
        """The commonest states of the thread that acts in them."""
        acting = (state for state in self.table.states() if self._is_rule(*state))
        return [
            self._view(thread, seen, row, greedy(self.table.q[row], self.table.visits[row] > 0))
            for row, thread, seen in islice(acting, _MAX_RULES)
        ]

    def _context(self, features: Bits) -> bytes:
        return features[self.schema.context_bits].tobytes()

    def _degrees(self, context: bytes) -> dict[str, float]:
        return dict.fromkeys(self.schema.sensor_groups, 1.0)

    def _scopes(self) -> list[Ints]:
        return [np.arange(len(self.schema.features))]

    def _acting_thread(self, features: Bits, rows: list[int]) -> int:
        return 0

    def _is_rule(self, row: int, thread: int, seen: Bits) -> bool:
        return True

    def _learning_rate(self, visits: Ints) -> Floats | float:
        return self.settings.alpha / visits**self.settings.alpha_decay

    def _values(self, features: Bits) -> Floats:
        rows = self.table.find(features)
        return self.table.q[rows[self._acting_thread(features, rows)]]

    def _explore(self, features: Bits, legal: Bits | None) -> int:
        if self.rng.random() >= self.settings.epsilon:
            return greedy_at_random(self._values(features), legal, self.rng)
        choices = range(len(self.schema.actions)) if legal is None else legal.nonzero()[0]
        return int(choices[int(self.rng.random() * len(choices))])

    def _learn(self, transition: Transition) -> None:
        rows = np.array(self.table.find_or_add(transition.features))
        context = self._context(transition.features)
        self._contexts[context] = None
        self._compare_policies(context, rows, transition)
        self._update(rows, transition)

    def _compare_policies(self, context: bytes, rows: Ints, transition: Transition) -> None:
        """One thread has no other to be compared with."""

    def _update(self, rows: Ints, transition: Transition) -> None:
        """Move every thread towards its own target."""
        target: Floats | float = transition.reward
        if not transition.terminated:
            later = self.table.q.take(self.table.find(transition.next_features), 0)
            if transition.next_legal is not None:
                later = later.compress(transition.next_legal, 1)
            target = transition.reward + self.settings.gamma * np.maximum.reduce(later, 1)
        q, visits = self.table.q[:, transition.action], self.table.visits[:, transition.action]
        visits[rows] = tries = visits[rows] + 1
        q[rows] = bellman_update(q[rows], target, self._learning_rate(tries))

    def _relevance(self, features: Bits) -> dict[str, float]:
        return self._degrees(self._context(features))

    def _explain(self, features: Bits, action: int) -> Explanation:
        rows = self.table.find(features)
        thread = self._acting_thread(features, rows)
        view = self._view(thread, features[self.table.scopes[thread]], rows[thread], action)
        name = list(self.schema.sensor_groups)[thread - 1] if thread else 'unbiased'
        note = f'{name} thread, {self.table.visits[rows[thread], action]} tries'
        return Explanation(view.action, view.value, (view,), note)

    def _view(self, thread: int, seen: Bits, row: int, action: int) -> View:
        scope = self.table.scopes[thread]
        said = seen | self._lone[scope]
        conditions = tuple(self._words[seen[said].astype(int), scope[said]])
        return View(conditions, self.schema.actions[action], float(self.table.q[row, action]))

    def _state(self) -> Arrays:
        contexts = np.array([np.frombuffer(context, bool) for context in self._contexts], bool)
        return {**self.table.arrays(), 'contexts': contexts}

    def _restore(self, arrays: Arrays) -> None:
        self.table.restore(arrays)
        shape = len(arrays['contexts']), len(self.schema.context_bits)
        contexts = arrays['contexts'].astype(bool).reshape(shape)
        self._contexts = dict.fromkeys(context.tobytes() for context in contexts)
