"""Count what a robot file's detectors see, message by message, and name what looks wrong."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from clrl_ros.errors import listed
from clrl_ros.protocol.transition import Ints
from clrl_ros.robot.bags.bag import Bag
from clrl_ros.robot.bags.playback import TRANSFORMS, play
from clrl_ros.robot.file.features import UNSEEN
from clrl_ros.robot.file.robot_file import Senses
from clrl_ros.robot.file.source import wrong_type
from clrl_ros.robot.sensing.detections import Detections
from clrl_ros.robot.sensing.detectors import UNKNOWN
from clrl_ros.robot.sensing.stamps import BAG_REMEDY, skew_of, skew_text

_SLOW = 0.9  # messages a period
_BATCH = 4000  # messages whose levels are counted in one go


class Survey:
    """The counts so far. `faults` holds, by topic, what its source has found to be wrong.

    A value that follows the robot, such as a goal's bearing, is counted each time that it is taken.
    """

    def __init__(self, senses: Senses) -> None:
        self.senses = senses
        self.faults: dict[str, str] = {}
        self.remarks: list[str] = []
        self._detections = Detections(senses)
        self.frames = self._detections.frames
        self._levels = {detector.name: Counter[int]() for detector in senses.detectors}
        self._uncounted: dict[str, list[Ints]] = {topic: [] for topic in senses.sensors}
        self._messages = Counter[str]()
        self._skews: dict[str, str] = {}
        self._ranges = {d.name: [math.inf, -math.inf] for d in senses.detectors if d.is_reading}
        self._times: dict[str, tuple[float, float]] = {}

    def add(self, topic: str, message: Any, time: float) -> None:
        """Run a topic's detectors on a message that arrived at `time` (seconds)."""
        taken = max(time, self._times.get(topic, (time, time))[1])
        self._detections.update(topic, message, taken, -math.inf)
        self._note(topic)
        if topic == self.senses.odometry:
            self._note_following()
        self._messages[topic] += 1
        self._times[topic] = (self._times.get(topic, (time,))[0], taken)

    def follow_transforms(self) -> None:
        """Take again the values that depend on tf, where no odometry says when to."""
        if not self.senses.odometry:
            self._detections.follow(-math.inf)
            self._note_following()

    def check_stamp(self, topic: str, message: Any, now: float, remedy: str) -> None:
        """Note whether the bridge would refuse a message's stamp, with its clock at `now`."""
        skew = skew_of(message, self.senses.sensors[topic], now)
        self._skews[topic] = f'{topic}: {skew_text(skew, remedy)}' if skew else ''

    def counts(self) -> dict[str, dict[str, float]]:
        """For each feature: its `messages`, and in how many it was `on` and `unknown`.

        A reading is on while it has a value. If any was finite, it has a `least` and a `greatest`.
        """
        for topic in self._uncounted:
            self._count(topic)
        counts: dict[str, dict[str, float]] = {}
        for detector in self.senses.detectors:
            levels = self._levels[detector.name]
            for name, level in (detector.levels or {detector.name: 1}).items():
                counts[name] = {
                    'messages': levels.total(),
                    'on': levels[level],
                    'unknown': levels[UNKNOWN],
                }
        for name, (least, greatest) in self._ranges.items():
            if least <= greatest:
                counts[name] |= {'least': least, 'greatest': greatest}
        return counts

    def state(self, name: str) -> str:
        """`on`, `off` or `unknown`, or a reading's value, by the latest message."""
        if name in self._ranges:
            value = self._detections.reading(name)
            return 'unknown' if value is None else UNSEEN if math.isnan(value) else f'{value:.3g}'
        if not self._detections.is_known(name):
            return 'unknown'
        return 'on' if self._detections.is_on(name) else 'off'

    def rate(self, topic: str) -> float:
        """A topic's mean rate, in Hz."""
        first, last = self._times.get(topic, (0.0, 0.0))
        return (self._messages[topic] - 1) / (last - first) if last > first else 0.0

    def problems(self) -> list[str]:
        """Wrong types, silent or slow topics, and features that never change."""
        found = [*self.remarks, *dict.fromkeys(self.faults.values())]
        found += filter(None, self._skews.values())
        for topic, sensor in self.senses.sensors.items():
            rate = self.rate(topic)
            if not self._messages[topic] and topic not in self.faults:
                found.append(f'{topic} is silent')
            elif 0 < rate < 1 / sensor.timeout and not sensor.latched:
                found.append(
                    f'{topic} comes at {rate:.3g} Hz, too slowly for its timeout of '
                    f'{sensor.timeout:.3g} s'
                )
            elif 0 < rate * self.senses.period < _SLOW and sensor.waits:
                found.append(
                    f'{topic} comes at {rate:.3g} Hz, so it sets the pace, and not the period of '
                    f'{self.senses.period:g} s; raise that, or set `wait: false` for the topic'
                )
            detections = self._detections.topics[topic]
            found += detections.problems()
        if self.frames.unplaced:
            found.append(
                f'no tf places {listed(sorted(self.frames.unplaced))} on the robot, so sectors '
                "and boxes are in the sensor's frame; check that its x points ahead"
            )
        constant: dict[str, list[str]] = {}
        for feature, count in self.counts().items():
            known = count['messages'] - count['unknown']
            varies = count.get('least') != count.get('greatest')
            if count['messages'] and count['on'] in (0, known) and not varies:
                on, off = ('on', 'off') if feature not in self._ranges else ('the same', UNSEEN)
                state = 'unknown' if not known else on if count['on'] else off
                constant.setdefault(state, []).append(feature)
        return found + [f'never changed, always {s}: {listed(n)}' for s, n in constant.items()]

    def _note_following(self) -> None:
        for topic in self._detections.following:
            if self._messages[topic]:
                self._note(topic)

    def _note(self, topic: str) -> None:
        detections = self._detections.topics[topic]
        self._uncounted[topic].append(detections.levels)
        if len(self._uncounted[topic]) >= _BATCH:
            self._count(topic)
        for detector in detections.readings:
            value, ends = detections.value(detector.measure), self._ranges[detector.name]
            if value is not None and math.isfinite(value):
                ends[:] = min(ends[0], value), max(ends[1], value)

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
    for topic, message, now, time in play(bag, topics, survey.frames if senses.needs_tf else None):
        if topic in topics:
            survey.add(topic, message, time)
            survey.check_stamp(topic, message, now, BAG_REMEDY)
        elif topic == TRANSFORMS:
            survey.follow_transforms()
    survey.remarks = bag.remarks()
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
