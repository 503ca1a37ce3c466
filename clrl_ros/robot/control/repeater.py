"""When commands are sent: at once if they are new, and then at the robot's command rate."""

import math
from collections.abc import Callable, Container

from clrl_ros.robot.file.commands import Commands

_LAST_STOPS = 0.25  # s for which the stop is repeated before the topics are left to others


class Repeater:
    """It is silent until it is started. Its times are those of the steady clock."""

    def __init__(
        self, rate: float, steady: Callable[[], float], publish: Callable[[Commands], None]
    ) -> None:
        self._interval, self._steady, self._publish = 1 / rate, steady, publish
        self._sent: Commands | None = None
        self._repeat_at = self._silent_from = -math.inf

    @property
    def is_sending(self) -> bool:
        """Whether the command topics are in use, rather than left to others."""
        return self._steady() < self._silent_from

    def start(self) -> None:
        """Send from now on."""
        self._silent_from = math.inf

    def wind_down(self) -> None:
        """Send for a moment more, even if it was silent, and then fall silent."""
        self._silent_from = self._steady() + _LAST_STOPS

    def renew(self) -> None:
        """Take the next commands for new ones, even if they have been sent."""
        self._sent = None

    def hurry(self) -> None:
        """Make the next repeat due now."""
        self._repeat_at = -math.inf

    def send(self, commands: Commands, left_out: Container[str]) -> bool:
        """Publish them if that is due, except on the topics left out. Returns whether it was."""
        steady, is_new = self._steady(), commands is not self._sent
        if not self.is_sending or not (is_new or steady >= self._repeat_at):
            return False
        self._publish(
            tuple(c for c in commands if (is_new or c.repeat) and c.topic not in left_out)
        )
        on_time = not is_new and steady < self._repeat_at + self._interval
        self._repeat_at = (self._repeat_at if on_time else steady) + self._interval
        self._sent = commands
        return True
