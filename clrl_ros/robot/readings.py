"""The latest state of every detector, kept up to date message by message."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from clrl_ros.learning.transition import Bits
from clrl_ros.robot.detectors import UNKNOWN
from clrl_ros.robot.measures import Measure, Sample, Value
from clrl_ros.robot.robot_file import Senses


class TopicReadings:
    """The detectors of one topic. A measure that several of them test is taken once."""

    def __init__(self, senses: Senses, topic: str, extra: Iterable[Measure] = ()) -> None:
        self.detectors = [detector for detector in senses.detectors if detector.topic == topic]
        self._zero_is_clear = senses.sensors[topic].zero_is_clear
        measures = dict.fromkeys([*(detector.measure for detector in self.detectors), *extra])
        self._slots = {measure: slot for slot, measure in enumerate(measures)}
        self._reads = [measure.read for measure in measures]
        self._tests = [(self._slots[d.measure], d.test.level) for d in self.detectors]
        self.forget()

    def forget(self) -> None:
        """Make everything unknown."""
        self._values: list[Value] = [None] * len(self._reads)
        self.levels = self._last_known = [UNKNOWN] * len(self._tests)

    def update(self, message: Any) -> None:
        """Run the detectors on a message."""
        sample = Sample(message, self._zero_is_clear)
        values = self._values = [read(sample) for read in self._reads]
        self.levels = [
            UNKNOWN if values[slot] is None else test(values[slot], previous)
            for (slot, test), previous in zip(self._tests, self._last_known)
        ]
        if None in values:
            pairs = zip(self.levels, self._last_known)
            self._last_known = [old if new == UNKNOWN else new for new, old in pairs]
        else:
            self._last_known = self.levels

    def value(self, measure: Measure) -> Any:
        """The latest value of a measure."""
        return self._values[self._slots[measure]]

    def unknown(self) -> list[str]:
        """The detectors that cannot tell."""
        if None not in self._values:
            return []
        return [d.name for d, level in zip(self.detectors, self.levels) if level == UNKNOWN]


class Readings:
    """The detectors of all topics. `extra` adds measures that no detector tests."""

    def __init__(self, senses: Senses, extra: Iterable[tuple[str, Measure]] = ()) -> None:
        extra = list(extra)
        self.topics = {
            topic: TopicReadings(senses, topic, (m for name, m in extra if name == topic))
            for topic in senses.sensors
        }
        self._features = {
            feature: (readings, index, level)
            for readings in self.topics.values()
            for index, detector in enumerate(readings.detectors)
            for feature, level in detector.levels.items()
        }

    def is_on(self, feature: str) -> bool:
        """Whether a feature is known to be on."""
        readings, index, level = self._features[feature]
        return readings.levels[index] == level

    def is_known(self, feature: str) -> bool:
        """Whether a feature is either on or off."""
        readings, index, _ = self._features[feature]
        return readings.levels[index] != UNKNOWN

    def hold(self, feature: str) -> None:
        """Put a feature's detector back to the level at which the feature is on."""
        readings, index, level = self._features[feature]
        readings.levels = [*readings.levels[:index], level, *readings.levels[index + 1 :]]

    def bits(self, features: Iterable[str]) -> Bits:
        """Which of these features are on."""
        return np.array([self.is_on(feature) for feature in features], bool)
