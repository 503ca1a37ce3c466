"""Tests that turn a measured value into features.

Every test is a rising row of edges, and its level depends only on how many of them the value has
passed. So all the tests of a topic run together, as a few array operations.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from clrl_ros.protocol.transition import Bits, Floats, Ints

UNKNOWN = -1
"""The level of a detector that cannot tell. Otherwise a level is off (0), on (1) or a bin."""


class Edge(NamedTuple):
    """First passed from `at` up. After that, a value must reach `rising` or go under `falling`."""

    at: float
    rising: float
    falling: float


class Test(NamedTuple):
    """`levels[n]` is the level with `n` of the edges passed, and `absent` that with no value."""

    edges: tuple[Edge, ...]
    levels: tuple[int, ...]
    absent: int = 0

    @property
    def is_bins(self) -> bool:
        """Whether the levels are bins, and not off and on."""
        return self.absent > 0

    def passes(self, value: float) -> bool:
        """Whether a value turns the test on, whatever came before."""
        return value == value and self.levels[sum(value >= edge.at for edge in self.edges)] == 1

    def levels_of(self, values: Floats) -> Ints:
        """The level of each value, whatever came before."""
        passed = np.searchsorted([edge.at for edge in self.edges], values, side='right')
        return np.where(np.isnan(values), self.absent, np.array(self.levels)[passed])

    def grade(self, value: float) -> int:
        """2 if a value turns the test on, 1 if by hysteresis it keeps it on, and else 0."""
        sides = zip(self.edges, self.levels)
        passed = sum(value >= (edge.rising if below else edge.falling) for edge, below in sides)
        return 2 if self.passes(value) else self.levels[passed]


HAS_VALUE = Test((), (1,))
"""Stands in for the test of a reading: on unless there is nothing to measure."""


def _past(number: float) -> float:
    return math.nextafter(number, math.inf)


def above(threshold: float, margin: float = 0.0) -> Test:
    """On above the threshold; once on, it stays on down to `margin` below it."""
    return Test((Edge(_past(threshold), _past(threshold), _past(threshold - margin)),), (0, 1))


def below(threshold: float, margin: float = 0.0) -> Test:
    """On below the threshold; once on, it stays on up to `margin` above it."""
    return Test((Edge(threshold, threshold + margin, threshold),), (1, 0))


def between(ends: Sequence[float], margin: float = 0.0) -> Test:
    """On from one end to the other, both included; once on, it stays on within `margin`."""
    low, high = ends
    upper = Edge(_past(high), _past(high + margin), _past(high))
    return Test((Edge(low, low, low - margin), upper), (0, 1, 0))


def bins(edges: Sequence[float], margin: float = 0.0) -> Test:
    """The number of edges at or below the value. An edge is crossed only by `margin` or more."""
    row = tuple(Edge(edge, edge + margin, edge - margin) for edge in edges)
    return Test(row, tuple(range(len(row) + 1)), absent=len(row) + 1)


def equals(values: Iterable[float]) -> Test:
    """On for any of the values."""
    row = tuple(edge for value in sorted(set(values)) for edge in between((value, value)).edges)
    return Test(row, tuple(passed % 2 for passed in range(len(row) + 1)))


class Tests:
    """Several tests, each with its memory of the side of each edge that its value was on."""

    def __init__(self, tests: Sequence[Test], inputs: Sequence[int]) -> None:
        sizes = np.array([len(test.edges) for test in tests], np.intp)
        edges = np.array([edge for test in tests for edge in test.edges], float).reshape(-1, 3)
        self._at, self._rising, self._falling = (edges[:, n].copy() for n in range(3))
        self._inputs = np.array(inputs, np.intp)
        self._owners = np.repeat(np.arange(len(tests)), sizes)
        self._edge_inputs = self._inputs[self._owners]
        self._first_levels = np.cumsum(sizes + 1) - (sizes + 1)
        self._levels = np.array([level for test in tests for level in test.levels], np.intp)
        self._absent_levels = np.array([test.absent for test in tests], np.intp)
        self.forget()

    def forget(self) -> None:
        """Drop the memory."""
        self._thresholds = self._at
        self._last: tuple[bytes, Ints] | None = None

    def run(self, values: Floats, unknown: Bits | None = None) -> Ints:
        """The level of each test on its own one of the values. A NaN is absent, or `unknown`."""
        tested = values[self._edge_inputs]
        passed: Bits = tested >= self._thresholds
        missing = np.isnan(values)
        sides = passed.tobytes() + missing.tobytes()
        if unknown is None and self._last and self._last[0] == sides:
            return self._last[1]  # no edge was crossed, as in most messages
        thresholds = np.where(passed, self._falling, self._rising)
        counts = np.bincount(self._owners[passed], minlength=len(self._inputs))
        levels = self._levels[counts + self._first_levels]
        if missing.any():
            levels = np.where(missing[self._inputs], self._absent_levels, levels)
            thresholds = np.where(np.isnan(tested), self._at, thresholds)
        if unknown is not None:
            levels[unknown[self._inputs]] = UNKNOWN
            thresholds = np.where(unknown[self._edge_inputs], self._thresholds, thresholds)
        self._thresholds = thresholds
        self._last = (sides, levels) if unknown is None else None
        return levels
