"""Count what a robot file's detectors see, message by message, and name what looks wrong."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from clrl_ros.errors import listed
from clrl_ros.protocol.transition import Ints
from clrl_ros.robot.bags.bag import Bag
from clrl_ros.robot.bags.transforms import placed_messages
from clrl_ros.robot.file.robot_file import Senses
from clrl_ros.robot.file.source import wrong_type
from clrl_ros.robot.sensing.detections import Detections
from clrl_ros.robot.sensing.detectors import UNKNOWN

_BATCH = 4000  # messages whose levels are counted in one go


class Survey:
    """The counts so far. `faults` holds, by topic, what its source has found to be wrong."""

    def __init__(self, senses: Senses) -> None:
        self.senses = senses
        self.faults: dict[str, str] = {}
        self._detections = Detections(senses)
        self.frames = self._detections.frames
        self._levels = {detector.name: Counter[int]() for detector in senses.detectors}
        self._uncounted: dict[str, list[Ints]] = {topic: [] for topic in senses.sensors}
        self._messages = Counter[str]()
        self._times: dict[str, tuple[float, float]] = {}

    def add(self, topic: str, message: Any, time: float) -> None:
        """Run a topic's detectors on a message that arrived at `time` (seconds)."""
        readings = self._detections.topics[topic]
        readings.update(message)
        self._uncounted[topic].append(readings.levels)
        if len(self._uncounted[topic]) >= _BATCH:
            self._count(topic)
        self._messages[topic] += 1
        self._times[topic] = (self._times.get(topic, (time,))[0], time)

    def counts(self) -> dict[str, dict[str, int]]:
        """For each feature: its topic's messages, and in how many it was on and unknown."""
        for topic in self._uncounted:
            self._count(topic)
        return {
            feature: {
                'messages': self._messages[detector.topic],
                'on': self._levels[detector.name][level],
                'unknown': self._levels[detector.name][UNKNOWN],
            }
            for detector in self.senses.detectors
            for feature, level in detector.levels.items()
        }

    def state(self, feature: str) -> str:
        """`on`, `off` or `unknown`, by the latest message."""
        if not self._detections.is_known(feature):
            return 'unknown'
        return 'on' if self._detections.is_on(feature) else 'off'

    def rate(self, topic: str) -> float:
        """A topic's mean rate, in Hz."""
        first, last = self._times.get(topic, (0.0, 0.0))
        return (self._messages[topic] - 1) / (last - first) if last > first else 0.0

    def problems(self) -> list[str]:
        """Wrong types, silent or slow topics, and features that never change."""
        found = list(dict.fromkeys(self.faults.values()))
        for topic, sensor in self.senses.sensors.items():
            rate = self.rate(topic)
            if not self._messages[topic] and topic not in self.faults:
                found.append(f'{topic} is silent')
            elif 0 < rate < 1 / sensor.timeout and not sensor.latched:
                found.append(
                    f'{topic} comes at {rate:.3g} Hz, too slowly for its timeout of '
                    f'{sensor.timeout:.3g} s'
                )
        found += filter(None, (topic.problem for topic in self._detections.topics.values()))
        if self.frames.unplaced:
            found.append(
                f'no tf places {listed(sorted(self.frames.unplaced))} on the robot, so sectors '
                "are in the lidar's frame; check that its 0 points ahead"
            )
        constant: dict[str, list[str]] = {}
        for feature, count in self.counts().items():
            known = count['messages'] - count['unknown']
            if count['messages'] and count['on'] in (0, known):
                state = 'unknown' if not known else 'on' if count['on'] else 'off'
                constant.setdefault(state, []).append(feature)
        return found + [f'never changed, always {s}: {listed(n)}' for s, n in constant.items()]

    def _count(self, topic: str) -> None:
        rows, self._uncounted[topic] = self._uncounted[topic], []
        for detector, levels in zip(self._detections.topics[topic].detectors, np.array(rows).T):
            counts = np.bincount(levels - UNKNOWN).tolist()
            self._levels[detector.name].update(dict(enumerate(counts, UNKNOWN)))


def survey_bag(senses: Senses, bag: Bag) -> Survey:
    """Run the detectors over a whole recording."""
    survey = Survey(senses)
    survey.faults = bag_faults(senses, bag, senses.sensors)
    topics = senses.sensors.keys() - survey.faults.keys()
    frames = survey.frames if senses.scans else None
    for topic, message, time in placed_messages(bag, topics, frames):
        survey.add(topic, message, time)
    return survey


def bag_faults(senses: Senses, bag: Bag, topics: Iterable[str]) -> dict[str, str]:
    """Which of these topics a recording lacks, or has with another type than the robot file."""
    faults = {}
    for topic in topics:
        name, wanted = bag.resolve(topic), senses.topics[topic]
        if name not in bag.topics:
            faults[topic] = f'{name} is silent: the bag has only {listed(sorted(bag.topics))}'
        elif bag.topics[name] != wanted.name:
            faults[topic] = wrong_type(name, wanted, bag.topics[name], 'the bag')
    return faults
