"""When steps end, live and in a bag, and which topic holds them up."""

import math
from collections import Counter, deque
from collections.abc import Sequence

from clrl_ros.errors import listed

LEEWAY = 0.25
"""The periods by which a driver's command may miss the edge of a step."""
_SLACK = 0.02  # s of lateness that the next step makes up for
_ROUNDING = 1e-6  # s
_REMEMBERED_STEPS = 20
_SLOW = 1.2  # periods


class Pace:
    """Times are on the robot's clock, in seconds."""

    def __init__(self, period: float) -> None:
        self._period = period
        self.due = self.began = -math.inf
        self._waited_for: Sequence[str] = ()
        self._steps: deque[tuple[float, Sequence[str]]] = deque(maxlen=_REMEMBERED_STEPS)

    def start(self, now: float) -> None:
        """Let a whole period pass from now."""
        self.began, self.due, self._waited_for = now, now + self._period, ()

    def go_on(self, now: float) -> None:
        """Begin the next step. Steps keep to their grid, unless that would cut this one short."""
        on_grid = self.due + self._period
        self.start(now)
        self.due = max(on_grid, self.due - min(self._period / 2, _SLACK))

    def is_due(self, now: float) -> bool:
        """Whether the period has passed."""
        return now >= self.due - _ROUNDING

    def is_over(self, now: float, awaited: Sequence[str]) -> bool:
        """Whether the period has passed, and no topic is still awaited."""
        if awaited and self.is_due(now):
            self._waited_for = awaited
        return not awaited and self.is_due(now)

    def count_step(self, now: float) -> None:
        """Note that a step has ended."""
        self._steps.append((now - self.began, self._waited_for))

    def remark(self) -> str | None:
        """Name the topic that sets the pace, if the latest steps were longer than the period."""
        mean = sum(seconds for seconds, _ in self._steps) / (len(self._steps) or 1)
        counts = Counter(topic for _, topics in self._steps for topic in topics)
        if len(self._steps) < _REMEMBERED_STEPS / 4 or mean < _SLOW * self._period or not counts:
            return None
        slowest = [topic for topic, count in counts.items() if count == max(counts.values())]
        return (
            f'{listed(slowest)} sets the pace: a step takes {mean:.2g} s, not {self._period:g}; '
            'raise the period, or set `wait: false` for it under sensors'
        )
