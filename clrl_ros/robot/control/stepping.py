"""When to ask a simulator for its next stretch of time."""

import math

_IN_TRANSIT = 0.1  # s by which a simulator's messages may trail its answer


class Stepping:
    """`now` is the robot's clock and `steady` the steady clock, both in seconds."""

    def __init__(self, period: float, timeout: float) -> None:
        self._period, self._timeout = period, timeout
        self._called_at = self._answered_at = self._clock_at_call = -math.inf
        self._clock = self._moved_at = -math.inf
        self.is_under_way = False

    def called(self, now: float, steady: float) -> None:
        """Note a call of the step service."""
        self.is_under_way, self._called_at, self._clock_at_call = True, steady, now

    def answered(self, steady: float) -> None:
        """Note that the call has ended."""
        self.is_under_way, self._answered_at = False, steady

    def is_stalled(self, now: float, steady: float, is_paused: bool) -> bool:
        """Follow the clock; return whether it has long stood still while it was meant to run."""
        if is_paused or now != self._clock:
            self._clock, self._moved_at = now, steady
        return steady - self._moved_at > self._period + self._timeout

    def may_call(self, now: float, steady: float, is_due: bool, is_idle: bool) -> bool:
        """Whether the last call's messages are in. An idle robot runs no faster than real time."""
        waited = steady - self._answered_at
        if self.is_under_way or (is_idle and steady - self._called_at < self._period):
            return False
        if now == self._clock_at_call:
            return waited > self._timeout
        return not is_due or waited > _IN_TRANSIT
