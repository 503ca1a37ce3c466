"""The mean over time of a command that never holds still, such as an analogue stick's."""

import numpy as np

from clrl_ros.protocol.transition import Floats


class MeanCommand:
    """Each command holds until the next."""

    def __init__(self) -> None:
        self.latest: Floats = np.zeros(1)
        self.restart(0.0)

    def restart(self, now: float) -> None:
        """Average from now on."""
        self._began = self._since = now
        self._integral: Floats = np.zeros(1)

    def add(self, command: Floats, now: float) -> None:
        """Take the next command."""
        self._integral = self._integral + self.latest * (now - self._since)
        self.latest, self._since = command, now

    def until(self, now: float) -> Floats:
        """The mean since the restart."""
        self.add(self.latest, now)
        return self._integral / (now - self._began) if now > self._began else self.latest
