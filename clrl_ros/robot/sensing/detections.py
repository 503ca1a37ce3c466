"""The latest state of every detector, kept up to date message by message."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from clrl_ros.errors import InputError
from clrl_ros.protocol.transition import Bits
from clrl_ros.robot.file.robot_file import Senses
from clrl_ros.robot.sensing.detectors import UNKNOWN, Tests
from clrl_ros.robot.sensing.frames import Frames
from clrl_ros.robot.sensing.measures import Lidar, Measure, Measured, Sample


class TopicDetections:
    """The detectors of one topic. A measure that several of them test is taken once."""

    def __init__(
        self, senses: Senses, topic: str, frames: Frames, extra: Iterable[Measure] = ()
    ) -> None:
        self.detectors = [detector for detector in senses.detectors if detector.topic == topic]
        sensor = senses.sensors[topic]
        self.lidar = Lidar(sensor.zero_is_clear, sensor.nan_is_clear)
        self.problem = ''
        """Why the latest scan could not be placed on the robot."""
        self._frames, self._timeout = frames, sensor.timeout
        self._is_scan = topic in senses.scans
        measures = dict.fromkeys([*(detector.measure for detector in self.detectors), *extra])
        self._slots = {measure: slot for slot, measure in enumerate(measures)}
        self._reads = [measure.read for measure in measures]
        inputs = [self._slots[detector.measure] for detector in self.detectors]
        self._tests = Tests([detector.test for detector in self.detectors], inputs)
        self.forget()

    def forget(self) -> None:
        """Make everything unknown."""
        self._tests.forget()
        self._values: list[Measured] = [None] * len(self._reads)
        self.has_unknown = True
        self.levels = np.full(len(self.detectors), UNKNOWN)

    def update(self, message: Any) -> None:
        """Run the detectors on a message."""
        if self._is_scan:
            try:
                self.lidar.mount, self.problem = self._frames.mount(message, self._timeout), ''
            except InputError as error:
                self.lidar.mount, self.problem = None, str(error)
        sample = Sample(message, self.lidar)
        self._values = [read(sample) for read in self._reads]
        self.has_unknown = None in self._values
        self.levels = self._tests.run(np.array(self._values, float), self.has_unknown)

    def value(self, measure: Measure) -> Measured:
        """The latest value of a measure."""
        return self._values[self._slots[measure]]

    def unknown(self) -> list[str]:
        """The detectors that cannot tell."""
        return [self.detectors[index].name for index in np.flatnonzero(self.levels == UNKNOWN)]


class Detections:
    """The detectors of all topics. `extra` adds measures that no detector tests."""

    def __init__(self, senses: Senses, extra: Iterable[tuple[str, Measure]] = ()) -> None:
        extra = list(extra)
        self.frames = Frames(senses.frame)
        self.topics = {
            topic: TopicDetections(
                senses, topic, self.frames, (m for name, m in extra if name == topic)
            )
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
        return readings.levels.item(index) == level

    def is_known(self, feature: str) -> bool:
        """Whether a feature is either on or off."""
        readings, index, _ = self._features[feature]
        return readings.levels.item(index) != UNKNOWN

    def hold(self, feature: str) -> None:
        """Put a feature's detector back to the level at which the feature is on."""
        readings, index, level = self._features[feature]
        readings.levels = readings.levels.copy()
        readings.levels[index] = level

    def bits(self, features: Iterable[str]) -> Bits:
        """Which of these features are on."""
        return np.array([self.is_on(feature) for feature in features], bool)
