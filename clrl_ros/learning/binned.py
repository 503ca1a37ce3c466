"""Readings as bins, for a learner that takes only bits."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from clrl_ros.learning.checkpoint import Arrays, Checkpoint, from_json, to_json
from clrl_ros.learning.explanation import Explanation, View
from clrl_ros.learning.learner import Learner, greedy_at_random
from clrl_ros.protocol.names import value_of, variable_of
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats, Sensed, Transition

WARM_UP = 200
"""The steps from whose readings the edges are chosen."""
INNER_BINS = 8
OUTER_REACH = (2.0, 4.0)
"""Further edges at each end, as multiples of the last inner edge's distance from the median."""
BINS = INNER_BINS + 2 * len(OUTER_REACH)


def choose_edges(seen: Floats) -> Floats:
    """Rising edges for one reading. Each distinct value counts once, so none can dominate."""
    values = np.unique(seen[np.isfinite(seen)])
    if len(values) < 2:
        values = values.sum() + np.array([-1.0, 1.0])
    inner = np.quantile(values, np.arange(1, INNER_BINS) / INNER_BINS)
    middle = np.median(values)
    outer = middle + np.outer(inner[[0, -1]] - middle, OUTER_REACH)
    return np.sort(np.append(inner, outer))


class Binned(Learner):
    """Acts at random for `WARM_UP` steps, then fixes the edges and passes every step on.

    The inner learner sees `goal.range=0` to `goal.range=11`, and `goal.range.missing` for NaN.
    """

    def __init__(self, kind: type[Learner], schema: Schema, settings: Any, seed: int) -> None:
        super().__init__(schema, settings, seed)
        self.algorithm = kind.algorithm
        bins = [f'{name}={index}' for name in schema.readings for index in range(BINS)]
        bins += [f'{name}.missing' for name in schema.readings]
        self.inner = kind(
            replace(schema, features=[*schema.features, *bins], readings=(), definition=None),
            settings,
            seed,
        )
        self.edges = np.zeros((len(schema.readings), BINS - 1))
        self._waiting: list[Transition] = []

    def relevance_table(self) -> dict[str, dict[str, float]]:
        return self.inner.relevance_table()

    def rules(self) -> list[View]:
        return [self._with_numbers(rule) for rule in self.inner.rules()]

    def _bits(self, features: Sensed) -> Bits:
        size = len(self.schema.features)
        numbers = features[size:, None]
        index = np.count_nonzero(numbers >= self.edges, axis=1, keepdims=True)
        bins = (index == np.arange(BINS)) & ~np.isnan(numbers)
        return np.concatenate([features[:size] != 0, bins.ravel(), np.isnan(features[size:])])

    def _explore(self, features: Sensed, legal: Bits | None) -> int:
        if self.steps < WARM_UP:
            return greedy_at_random(np.zeros(len(self.schema.actions)), legal, self.rng)
        return self.inner.act(self._bits(features), legal)

    def _learn(self, transition: Transition) -> None:
        self._waiting.append(deepcopy(transition._replace(measured=None, next_measured=None)))
        if self.steps < WARM_UP:
            return
        if self.steps == WARM_UP:
            seen = np.array([step.next_features for step in self._waiting])
            self.edges[:] = [choose_edges(row) for row in seen.T[len(self.schema.features) :]]
        for step in self._waiting:
            before, after = self._bits(step.features), self._bits(step.next_features)
            self.inner.learn(step._replace(features=before, next_features=after))
        self._waiting.clear()

    def _values(self, features: Sensed) -> Floats:
        return self.inner.values(self._bits(features))

    def _relevance(self, features: Sensed) -> dict[str, float]:
        return self.inner.relevance(self._bits(features))

    def _explain(self, features: Sensed, action: int) -> Explanation:
        only = np.arange(len(self.schema.actions)) == action
        explanation = self.inner.explain(self._bits(features), only)
        return replace(explanation, views=tuple(map(self._with_numbers, explanation.views)))

    def _with_numbers(self, view: View) -> View:
        conditions = (text for condition in view.conditions for text in self._thresholds(condition))
        return replace(view, conditions=tuple(conditions))

    def _thresholds(self, condition: str) -> list[str]:
        """`range>=0.2` and `range<0.4` for `range=3`."""
        name, value = variable_of(condition), value_of(condition)
        if value is None or name not in self.schema.readings:
            return [condition]
        edges = self.edges[self.schema.readings.index(name)]
        bounds = ('>=', int(value) - 1), ('<', int(value))
        return [f'{name}{sign}{edges[at]:.4g}' for sign, at in bounds if 0 <= at < len(edges)]

    def _state(self) -> Arrays:
        inner = self.inner.snapshot()
        waiting = [[np.asarray(x).tolist() for x in step] for step in self._waiting]
        return {
            **inner.arrays,
            'bins.edges': self.edges,
            'bins.waiting': to_json(waiting),
            'bins.inner_header': to_json(inner.header),
        }

    def _restore(self, arrays: Arrays) -> None:
        self.inner.restore(Checkpoint(from_json(arrays['bins.inner_header']), arrays))
        self.edges[:] = arrays['bins.edges']
        self._waiting = [
            Transition(*(np.array(x) if isinstance(x, list) else x for x in step))  # type: ignore[arg-type]
            for step in from_json(arrays['bins.waiting'])
        ]
