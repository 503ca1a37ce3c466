"""What every kind of measure is: one value, taken from each message of a topic."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from clrl_ros.robot.file.measure_entry import MeasureEntry
from clrl_ros.robot.sensing.detectors import Test
from clrl_ros.robot.sensing.sample import Sample

Measured = float | None
"""None is unknown, and stops the robot. `ABSENT` is known: there is nothing to measure."""
ABSENT = math.nan


class Measure(ABC):
    """A kind is a frozen dataclass in `clrl_ros.robot.measures`, so equal measures are shared."""

    keys: ClassVar[dict[str, dict[str, Any]]]
    """The JSON Schema of each of its keys in a robot file. The first one chooses this kind."""
    needs_tf: ClassVar[bool] = False
    follows_robot: ClassVar[bool] = False
    """Whether the value changes as the robot moves, with no new message."""
    may_be_absent: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def parse(cls, entry: MeasureEntry) -> 'Measure':
        """Make the measure that an entry asks for."""

    @abstractmethod
    def read(self, sample: Sample) -> Measured:
        """Take the value. An `InputError` makes it unknown, and says why."""

    @property
    def value_type(self) -> str | None:
        """The ROS type of the value; None if the message types cannot tell."""
        return 'float64'

    @property
    def angle(self) -> tuple[str, float] | None:
        """If the value is an angle: its name, and the largest size that it can have, in rad."""
        return None

    @property
    def part(self) -> str | None:
        """What it reads, in words, if only some of the topic's messages hold that."""
        return None

    def is_in(self, message: Any) -> bool:
        """Whether a message holds the `part`."""
        return True

    def jumps(self, sample: Sample) -> bool:
        """Whether a new message changes the value by no doing of the robot's."""
        return False

    def used_for(self, test: Test | None) -> 'Measure':
        """The measure as a test needs it, or with None as a plain number does."""
        return self

    def change(self, value: float, before: float) -> float:
        """By how much the value has changed. An angle changes the short way round."""
        return math.remainder(value - before, math.tau) if self.angle else value - before
