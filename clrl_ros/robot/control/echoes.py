"""Tell a node's own messages on a topic from those of others, by when they were sent."""

from collections import deque

_SLACK = 2000  # ns by which a middleware may round a time
_REMEMBERED = 1000


class Echoes:
    """A message is stamped by its middleware during the call that publishes it. Times are in ns."""

    def __init__(self) -> None:
        self._calls: deque[tuple[int, int]] = deque(maxlen=_REMEMBERED)

    @property
    def are_due(self) -> bool:
        """Whether a message of ours has yet to come back, and so follows all that have come."""
        return bool(self._calls)

    def expect(self, began: int, ended: int) -> None:
        """Note a call that published one message."""
        self._calls.append((began - _SLACK, ended + _SLACK))

    def is_own(self, sent: int) -> bool:
        """Whether a message is ours. Each call accounts for one message only."""
        for count, (began, ended) in enumerate(self._calls, 1):
            if began <= sent <= ended:
                for _ in range(count):
                    self._calls.popleft()
                return True
        return False
