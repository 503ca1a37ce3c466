"""A message as measures get it: with its topic's settings and memory, and the robot's frames."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from clrl_ros.errors import InputError
from clrl_ros.robot.sensing.frames import Frames

T = TypeVar('T')


@dataclass(frozen=True)
class Sensor:
    """How the readings of one topic are treated."""

    timeout: float = math.inf
    wait: bool = True
    latched: bool = False
    stamp: bool = True
    zero_is_clear: bool = False
    nan_is_clear: bool = False

    @property
    def waits(self) -> bool:
        """Whether each observation needs a reading that was taken after the action."""
        return self.wait and not self.latched


@dataclass
class Sample:
    """`memory` outlasts the message, until the robot is put somewhere else."""

    message: Any
    sensor: Sensor = Sensor()
    frames: Frames = field(default_factory=Frames)
    memory: dict[Any, Any] = field(default_factory=dict)
    now: float = -math.inf
    """The robot's clock, in seconds. By default no transform counts as stale."""
    _done: dict[Any, Any] = field(default_factory=dict)

    def shared(self, work: Callable[..., T], *arguments: Any) -> T:
        """`work(sample, *arguments)`, done once however many measures need it."""
        key = work, *arguments
        if key not in self._done:
            try:
                self._done[key] = work(self, *arguments)
            except InputError as error:
                self._done[key] = error
        result: T = self._done[key]
        if isinstance(result, InputError):
            raise result
        return result
