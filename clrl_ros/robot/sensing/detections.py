"""The latest state of every detector, kept up to date message by message."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from clrl_ros.errors import InputError
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Sensed
from clrl_ros.robot.file.features import Detector
from clrl_ros.robot.file.robot_file import Senses
from clrl_ros.robot.sensing.detectors import UNKNOWN, Tests
from clrl_ros.robot.sensing.frames import Frames
from clrl_ros.robot.sensing.measure import Measure, Measured
from clrl_ros.robot.sensing.sample import Sample


class TopicDetections:
    """The detectors of one topic. A measure that several of them test is taken once."""

    def __init__(
        self, senses: Senses, topic: str, frames: Frames, extra: Iterable[Measure] = ()
    ) -> None:
        self.detectors = [detector for detector in senses.detectors if detector.topic == topic]
        self.readings = [detector for detector in self.detectors if detector.is_reading]
        self.memory: dict[Any, Any] = {}
        self._topic, self._sensor, self._frames = topic, senses.sensors[topic], frames
        measures = list(dict.fromkeys([*(d.measure for d in self.detectors), *extra]))
        self._measures = measures
        self._slots = {measure: slot for slot, measure in enumerate(measures)}
        self._whole = [slot for slot, measure in enumerate(measures) if not measure.part]
        self._parts = [slot for slot, measure in enumerate(measures) if measure.part]
        self.following = [slot for slot, measure in enumerate(measures) if measure.follows_robot]
        inputs = [self._slots[detector.measure] for detector in self.detectors]
        self._tests = Tests([detector.test for detector in self.detectors], inputs)
        self.forget()

    def forget(self) -> None:
        """Make everything unknown."""
        self._tests.forget()
        self._values: list[Measured] = [None] * len(self._measures)
        self._problems: dict[int, str] = {}
        self._message: Any = None
        self._message_taken = self.taken = -math.inf
        """When the oldest of the topic's values was taken."""
        self._parts_taken = dict.fromkeys(self._parts, -math.inf)
        self.has_unknown = True
        self.levels = np.full(len(self.detectors), UNKNOWN)

    def update(self, message: Any, taken: float, now: float) -> bool:
        """Run the detectors on a message; return whether it held anything that is not overtaken."""
        slots = []
        if is_newest := taken >= self._message_taken:
            self._message, self._message_taken, slots = message, taken, self._whole.copy()
        self.taken = self._message_taken
        if self._parts:
            slots += self._age_parts(message, taken)
        elif not is_newest:
            return False
        self._measure(slots, self.sample(message, now))
        return bool(slots) or not self._parts

    def follow(self, now: float) -> None:
        """Take again the values that depend on where the robot is."""
        if self._message is not None:
            self._measure(self.following, self.sample(self._message, now))

    def sample(self, message: Any, now: float) -> Sample:
        """A message of this topic, as measures get it."""
        return Sample(message, self._sensor, self._frames, self.memory, now)

    def value(self, measure: Measure) -> Measured:
        """The latest value of a measure."""
        return self._values[self._slots[measure]]

    def problems(self) -> list[str]:
        """Why values are unknown, as far as their measures say."""
        return [f'{self._topic}: {problem}' for problem in dict.fromkeys(self._problems.values())]

    def unknown(self) -> list[str]:
        """The detectors that cannot tell."""
        return [self.detectors[index].name for index in np.flatnonzero(self.levels == UNKNOWN)]

    def late_parts(self) -> list[str]:
        """The parts that the topic's messages have left out for longer than its time-out."""
        oldest = -math.inf if self._sensor.latched else self._message_taken - self._sensor.timeout
        late = (s for s, taken in self._parts_taken.items() if taken < oldest or taken == -math.inf)
        return [f'{self._measures[slot].part}' for slot in late] if self._message else []

    def _age_parts(self, message: Any, taken: float) -> list[int]:
        """Each part is as old as the last message that held it. Return those that this renews."""
        renewed = []
        for slot, before in self._parts_taken.items():
            if taken >= before and self._measures[slot].is_in(message):
                self._parts_taken[slot] = taken
                renewed.append(slot)
            elif taken - before > self._sensor.timeout and not self._sensor.latched:
                self._values[slot] = None
                self._problems[slot] = f'no recent message has {self._measures[slot].part}'
        self.taken = min(self._parts_taken.values())
        return renewed

    def _measure(self, slots: list[int], sample: Sample) -> None:
        values = self._values
        if self._problems:
            self._problems = {s: text for s, text in self._problems.items() if s not in slots}
        for slot in slots:
            try:
                values[slot] = self._measures[slot].read(sample)
            except InputError as error:
                values[slot], self._problems[slot] = None, str(error)
        self.has_unknown = None in values
        unknown = np.array([value is None for value in values]) if self.has_unknown else None
        self.levels = self._tests.run(np.array(values, float), unknown)


class Detections:
    """The detectors of all topics. `extra` adds measures that no detector tests."""

    def __init__(self, senses: Senses, extra: Iterable[tuple[str, Measure]] = ()) -> None:
        extra = list(extra)
        self.frames, self._odometry = Frames(senses.frame, senses.odometry), senses.odometry
        self.topics = {
            topic: TopicDetections(
                senses, topic, self.frames, (m for name, m in extra if name == topic)
            )
            for topic in senses.sensors
        }
        self.following = {name: topic for name, topic in self.topics.items() if topic.following}
        """The topics whose values change as the robot moves."""
        self._features = {
            feature: (topic, index, level)
            for topic in self.topics.values()
            for index, detector in enumerate(topic.detectors)
            for feature, level in detector.levels.items()
        }
        self._readings = {d.name: d for d in senses.detectors if d.is_reading}

    def update(self, topic: str, message: Any, taken: float, now: float) -> bool:
        """Take a message in; return whether it was used. `now` is the robot's clock."""
        is_used = self.topics[topic].update(message, taken, now)
        if is_used and topic == self._odometry:
            self.frames.add_odometry(message)
            self.follow(now)
        return is_used

    def follow(self, now: float) -> None:
        """Take again the values that depend on where the robot is."""
        for topic in self.following.values():
            topic.follow(now)

    def is_on(self, feature: str) -> bool:
        """Whether a feature is known to be on."""
        topic, index, level = self._features[feature]
        return topic.levels.item(index) == level

    def is_known(self, feature: str) -> bool:
        """Whether a feature is either on or off."""
        topic, index, _ = self._features[feature]
        return topic.levels.item(index) != UNKNOWN

    def hold(self, feature: str) -> None:
        """Put a feature's detector back to the level at which the feature is on."""
        topic, index, level = self._features[feature]
        topic.levels = topic.levels.copy()
        topic.levels[index] = level

    def reading(self, name: str) -> Measured:
        """The latest value of a reading."""
        detector = self._readings[name]
        return self.topics[detector.topic].value(detector.measure)

    def number(self, detector: Detector) -> float:
        """The latest value that a detector has tested; NaN if there is none."""
        value = self.topics[detector.topic].value(detector.measure)
        return math.nan if value is None else value

    def sensed(self, schema: Schema) -> Sensed:
        """Which of a schema's features are on, and then its readings."""
        bits = [self.is_on(feature) for feature in schema.features]
        numbers = [self.reading(name) for name in schema.readings]
        return np.array([*bits, *numbers], float if numbers else bool)
