"""When to refit: as experience grows, and sooner after new events or a run of disappointments."""

from dataclasses import dataclass

GROWTH, EARLY_GROWTH, EVENT_GROWTH = 0.12, 0.03, 0.3
MIN_STEPS = 20
SLACK, ALARM = 0.2, 15.0
"""The drift and the threshold of the cumulative sum of disappointments, in standard errors."""


@dataclass
class RefitSchedule:
    """An *event* is an ending, a change of context, or a reward outside the range seen."""

    due: int = MIN_STEPS
    earliest: int = MIN_STEPS // 2
    events: int = 0
    events_due: int = 1
    low: float = 0.0
    high: float = 0.0
    disappointment: float = 0.0
    since: int = 0

    @property
    def alarm(self) -> int | None:
        """The step since which outcomes have been clearly worse than predicted."""
        return self.since if self.disappointment > ALARM else None

    def note(self, step: int, reward: float, event: bool, surprise: float) -> None:
        """Follow one step; `surprise` is its error in standard errors."""
        self.events += event or not self.low <= reward <= self.high
        self.low, self.high = min(self.low, reward), max(self.high, reward)
        self.disappointment = max(0.0, self.disappointment - min(max(surprise, -3), 3) - SLACK)
        if not self.disappointment:
            self.since = step + 1

    def is_due(self, step: int) -> bool:
        """Whether to refit now."""
        urgent = self.alarm is not None or self.events >= self.events_due
        return step >= (min(self.due, self.earliest) if urgent else self.due)

    def postpone(self, step: int, age: int, stored: int) -> None:
        """Set the next refit, as one starts. The wait is in step with its cost."""
        wait = min(max(GROWTH * age, 0.02 * stored), stored / 2)
        self.due = step + max(MIN_STEPS, int(wait))
        self.earliest = step + MIN_STEPS // 2 + int(EARLY_GROWTH * stored)
        self.events_due = int((1 + EVENT_GROWTH) * self.events) + 1
        if self.alarm is not None:
            self.disappointment, self.since = 0.0, step + 1
