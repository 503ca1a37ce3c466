"""A simulated robot as ROS sees one: topics that it publishes and obeys, and services."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from clrl_ros.worlds.simulated.messages import Message

TICK = 0.04
"""Seconds that `advance` simulates."""


class SimulatedSensor(NamedTuple):
    """A topic's type, the function that reads it from the simulator, and the ticks between two."""

    type: str
    read: Callable[[Any], Message]
    every: int = 1
    """0 for a latched topic, which is published once it is in `changed`."""


class RobotSimulator(ABC):
    """Serves both its node and its tasks without ROS. `delay` is that of commands, in seconds."""

    sensors: Mapping[str, SimulatedSensor]
    commands: Mapping[str, str]
    """The type of each topic that it obeys."""

    def __init__(self, delay: float = 0.0) -> None:
        self.ticks = 0
        self.changed: set[str] = set()
        self.services: dict[str, Callable[[], None]] = {'reset': self.reset}
        self._delay = round(delay / TICK)
        self._under_way: deque[tuple[int, Callable[[], None]]] = deque()

    @property
    def time(self) -> float:
        """Simulated seconds. A reset does not turn the clock back."""
        return self.ticks * TICK

    def reset(self) -> None:
        """Put the robot back at a start."""
        self._under_way.clear()
        self._start()

    def advance(self) -> None:
        """Simulate one tick."""
        while self._under_way and self._under_way[0][0] <= self.ticks:
            self._under_way.popleft()[1]()
        self._move()
        self.ticks += 1

    def readings(self, topics: Iterable[str]) -> Iterator[tuple[str, Message]]:
        """The messages that are due in this tick, on these topics."""
        for topic in topics:
            _, read, every = self.sensors[topic]
            if self.ticks % every == 0 if every else topic in self.changed:
                self.changed.discard(topic)
                yield topic, read(self)

    def _after_delay(self, obey: Callable[[], None]) -> None:
        if self._delay:
            self._under_way.append((self.ticks + self._delay, obey))
        else:
            obey()

    @abstractmethod
    def command(self, topic: str, message: Mapping[str, Any]) -> None:
        """Take a command, as plain data. One that is refused with an `InputError` does nothing."""

    @abstractmethod
    def render(self) -> str:
        """Draw the present state as plain text."""

    @abstractmethod
    def figures(self) -> dict[str, int]:
        """Counts of mishaps, by name."""

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _move(self) -> None: ...
