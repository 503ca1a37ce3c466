"""Whether a single learner answers the bridge. Times are seconds on the steady clock."""

import math

_MEMORY = 1.0  # s for which an answer shows that its learner is there


class Answerers:
    """A publisher of actions that sends nothing, such as a learner that was killed, is harmless."""

    def __init__(self) -> None:
        self._heard_at: dict[bytes, float] = {}
        self._trusted_from = math.inf

    def hear(self, sender: bytes, now: float) -> None:
        """Note an answer."""
        self._heard_at[sender] = now

    def count(self, now: float) -> int:
        """How many have answered lately."""
        self._heard_at = {s: at for s, at in self._heard_at.items() if now - at < _MEMORY}
        return len(self._heard_at)

    def may_follow(self, publishers: int, now: float) -> bool:
        """Whether to carry out an answer. At the start, all publishers get time to show up."""
        wait = _MEMORY if publishers > 1 else 0.0
        self._trusted_from = min(self._trusted_from, now + wait)
        return now >= self._trusted_from
