"""Action selection and the system update: sections 2.1 and 2.2."""

import numpy as np

from clrl_ros.errors import InputError
from clrl_ros.learning.checkpoint import Arrays
from clrl_ros.learning.explanation import Explanation, View
from clrl_ros.learning.learner import Learner, greedy, greedy_at_random
from clrl_ros.learning.papers.cl import equations, growth
from clrl_ros.learning.papers.cl.settings import CLSettings
from clrl_ros.learning.papers.cl.views import Views
from clrl_ros.protocol.names import group_of
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats, Ints, Transition

_STEPS_BETWEEN_PURGES = 100


class CL(Learner):
    """Each context has its own views, which is how the context gets into every view."""

    algorithm = 'cl'
    settings_type = CLSettings
    settings: CLSettings

    def __init__(self, schema: Schema, settings: CLSettings, seed: int) -> None:
        super().__init__(schema, settings, seed)
        self.contexts: dict[bytes, Views] = {}
        self._context_bits = schema.context_bits[: None if settings.use_context else 0]
        self._implied = frozenset(self._context_bits.tolist())
        self._actions = np.arange(len(schema.actions))
        self._confidence = equations.CONFIDENCE_FUNCTIONS[settings.confidence]
        self._untrained = self._new_views()
        self._q_min = self._q_max = self._largest_reward = self._next_purge = 0.0

    def relevance_table(self) -> dict[str, dict[str, float]]:
        """The share of the actions taken whose winning view looks at each group."""
        return {
            self._label(context): self._shares(views, views.wins)
            for context, views in self.contexts.items()
        }

    def rules(self) -> list[View]:
        """Each view that has been tried, with its best action; those that won most often first."""
        ranked = [
            (-views.wins[slot], self._view(context, slot, greedy(views.q[slot], tried)))
            for context, views in self.contexts.items()
            for slot, tried in enumerate(views.tries > 0)
            if tried.any() and (views.alive[slot] or slot < views.permanent)
        ]
        return [view for _, view in sorted(ranked, key=lambda item: item[0])]

    def _new_views(self) -> Views:
        return Views(len(self.schema.features), len(self.schema.actions), self.settings.mu)

    def _context(self, features: Bits) -> bytes:
        return features[self._context_bits].tobytes()

    def _label(self, context: bytes) -> str:
        return self.schema.context_label(np.frombuffer(context, bool)) if context else 'all'

    def _percent(self) -> float:
        """Turns a value into % of the largest reward so far, the paper's scale."""
        return 100 / max(self._largest_reward, 1e-100)

    def _winners(self, features: Bits) -> tuple[Views, Ints]:
        """The views of a situation's context, and the slot of each action's winner."""
        views = self.contexts.get(self._context(features), self._untrained)
        active = views.active(features)
        rho = self._rho(views.e.take(active, 0))
        return views, active[equations.winner(rho, views.c.take(active, 0))]

    def _rho(self, e: Floats) -> Floats:
        return equations.relevance(e * (self._percent() / self.settings.error_unit))

    def _values(self, features: Bits) -> Floats:
        views, winners = self._winners(features)
        return views.q[winners, self._actions]

    def _explore(self, features: Bits, legal: Bits | None) -> int:
        views, winners = self._winners(features)
        cells, uniform = (winners, self._actions), self.rng.random((2, len(winners)))
        initial = equations.initial_guess(views.q[cells], views.e[cells], uniform[0])
        guesses = equations.guess(initial, views.c[cells], self._q_min, self._q_max, uniform[1])
        return greedy_at_random(guesses, legal, self.rng)

    def _learn(self, transition: Transition) -> None:
        settings, actual = self.settings, transition.reward
        self._largest_reward = max(self._largest_reward, abs(actual))
        context = self._context(transition.features)
        if context not in self.contexts:
            self.contexts[context] = self._new_views()
        views = self.contexts[context]
        active = views.active(transition.features)
        if not transition.terminated:
            later, legal = self._values(transition.next_features), transition.next_legal
            later = later if legal is None else later[legal]
            actual = equations.actual_q(transition.reward, settings.gamma, later)
        self._q_min, self._q_max = min(self._q_min, actual), max(self._q_max, actual)

        cells = active * len(self._actions) + transition.action
        q, e, c = views.q.take(cells), views.e.take(cells), views.c.take(cells)
        miss, winner = abs(actual - q), equations.winner(self._rho(e), c)
        tries = views.tries.take(cells)
        i = equations.updated_index(views.i.take(cells), e, miss, tries)
        views.q.put(cells, equations.updated_q(q, c, actual))
        views.e.put(cells, equations.updated_error(e, c, miss))
        views.i.put(cells, i)
        views.c.put(cells, self._confidence(i, settings.beta, settings.eta))
        views.tries.put(cells, tries + 1)
        views.wins[active[winner]] += 1

        if miss[winner] * self._percent() > settings.delta:
            parents = growth.draw_parents(c, miss * self._percent(), settings.tau, self.rng)
            self._grow(views, active[parents], float(miss[winner]))

    def _grow(self, views: Views, parents: Ints, error: float) -> None:
        children = growth.combine(views, parents, self._implied)
        slots = views.free_slots()
        if len(slots) < len(children) and self.steps >= self._next_purge:
            self._next_purge = self.steps + _STEPS_BETWEEN_PURGES
            for slot in growth.redundant(views, self.settings).tolist():
                views.remove(slot)
            slots = views.free_slots()
        if len(slots) < len(children):
            per_unit = self._percent() / self.settings.error_unit
            slots = growth.least_useful(views, len(children), self.settings, per_unit)
        by_error = self.settings.elimination == 'creation_error'
        for slot, (members, serials) in zip(slots.tolist(), children.items()):
            if not (by_error and views.alive[slot] and error < views.creation_error[slot]):
                views.add(slot, members, serials, error)

    def _shares(self, views: Views, weights: Ints) -> dict[str, float]:
        totals = dict.fromkeys(self.schema.groups, 0)
        for slot in weights.nonzero()[0].tolist():
            for group in {group_of(self.schema.features[bit]) for bit in views.members(slot)}:
                totals[group] += int(weights[slot])
        whole = max(1, int(weights.sum()))
        return {group: totals[group] / whole for group in self.schema.sensor_groups}

    def _relevance(self, features: Bits) -> dict[str, float]:
        views, winners = self._winners(features)
        return self._shares(views, np.bincount(winners[views.c[winners, self._actions] > 0]))

    def _explain(self, features: Bits, action: int) -> Explanation:
        views, winners = self._winners(features)
        view = self._view(self._context(features), winners[action], action)
        note = f'the winner among {len(views.active(features))} active views'
        return Explanation(view.action, view.value, (view,), note)

    def _view(self, context: bytes, slot: int, action: int) -> View:
        views = self.contexts.get(context, self._untrained)
        on = self._context_bits[np.frombuffer(context, bool)].tolist()
        names = [self.schema.features[bit] for bit in [*on, *sorted(views.members(slot) - {*on})]]
        figures = (float(table[slot, action]) for table in (views.q, views.e, views.c))
        return View(tuple(names), self.schema.actions[action], *figures)

    def _state(self) -> Arrays:
        arrays = {
            'contexts': np.array([np.frombuffer(context, bool) for context in self.contexts]),
            'scalars': np.array([self._q_min, self._q_max, self._largest_reward, self._next_purge]),
        }
        for number, views in enumerate(self.contexts.values()):
            arrays.update({f'{number}.{name}': array for name, array in views.arrays().items()})
        return arrays

    def _restore(self, arrays: Arrays) -> None:
        scalars = arrays['scalars'].astype(float).tolist()
        self._q_min, self._q_max, self._largest_reward, self._next_purge = scalars
        self.contexts = {}
        for number, context in enumerate(arrays['contexts'].astype(bool)):
            if len(context) != len(self._context_bits):
                raise InputError('use_context cannot be changed once learning has begun')
            views = self.contexts[context.tobytes()] = self._new_views()
            views.restore({name: arrays[f'{number}.{name}'] for name in views.arrays()})
