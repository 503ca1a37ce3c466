"""Tests that turn a measured value into features."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from typing import Any

from clrl_ros.robot.measures import Measure

UNKNOWN = -1
"""The level of a detector that cannot tell. Otherwise a level is off (0), on (1) or a bin."""


@dataclass(frozen=True)
class Above:
    """On above the threshold; once on, it stays on down to `margin` below it."""

    threshold: float
    margin: float = 0.0

    def level(self, value: Any, previous: int) -> int:
        """The level for a value, given the last known level."""
        return value > (self.threshold - self.margin if previous == 1 else self.threshold)


@dataclass(frozen=True)
class Below:
    """On below the threshold; once on, it stays on up to `margin` above it."""

    threshold: float
    margin: float = 0.0

    def level(self, value: Any, previous: int) -> int:
        """The level for a value, given the last known level."""
        return value < (self.threshold + self.margin if previous == 1 else self.threshold)


@dataclass(frozen=True)
class Between:
    """On from `low` to `high`, both included; once on, it stays on within `margin` of them."""

    low: float
    high: float
    margin: float = 0.0

    def level(self, value: Any, previous: int) -> int:
        """The level for a value, given the last known level."""
        margin = self.margin if previous == 1 else 0.0
        return self.low - margin <= value <= self.high + margin


@dataclass(frozen=True)
class Equals:
    """On for any of the values. A fraction matches its nearest float32 too."""

    values: tuple[Any, ...]

    def level(self, value: Any, previous: int) -> int:
        """The level for a value."""
        return value in self.values or (
            isinstance(value, float)
            and any(
                isinstance(wanted, float) and math.isclose(value, wanted, rel_tol=1e-7)
                for wanted in self.values
            )
        )


@dataclass(frozen=True)
class Bins:
    """The number of edges at or below the value. A bin is left only `margin` past its edge."""

    edges: tuple[float, ...]
    margin: float = 0.0

    def level(self, value: Any, previous: int) -> int:
        """The level for a value, given the last known level."""
        edges, margin = self.edges, self.margin
        if margin and (
            bisect_right(edges, value - margin) <= previous <= bisect_right(edges, value + margin)
        ):
            return previous
        return bisect_right(edges, value)


Test = Above | Below | Between | Equals | Bins


@dataclass(frozen=True)
class Detector:
    """One entry of `features`. `levels` gives each of its features the level at which it is on."""

    name: str
    topic: str
    measure: Measure
    test: Test
    levels: dict[str, int]
    hidden: bool = False
