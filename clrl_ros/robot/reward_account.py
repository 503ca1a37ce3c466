"""Measuring, over one step, what a robot file's measured rewards are paid for."""

import math
from typing import Any

from clrl_ros.errors import InputError
from clrl_ros.robot.file.rewards import MeasuredReward
from clrl_ros.robot.sensing.detections import Detections
from clrl_ros.robot.sensing.measure import Measured
from clrl_ros.robot.sensing.sample import Sample


class RewardAccount:
    """What is absent counts as 0, and so does its coming and going."""

    def __init__(self, terms: tuple[MeasuredReward, ...], detections: Detections) -> None:
        self._terms, self._detections = terms, detections
        self.open()

    def open(self) -> None:
        """From here on, rewards go to the next observation."""
        self._banked = [0.0] * len(self._terms)
        self._before = [None if term.use == 'sum' else self._value(term) for term in self._terms]

    def add(self, topic: str, message: Any) -> None:
        """Count a message in each sum on its topic."""
        for index, term in enumerate(self._terms):
            if term.use == 'sum' and term.topic == topic and term.measure.is_in(message):
                try:
                    value = _usable(term.measure.read(Sample(message)))
                except InputError:
                    value = None
                self._banked[index] += math.nan if value is None else _or_zero(value)

    def bank_before_jump(self, topic: str, message: Any, now: float) -> list[int]:
        """Keep the changes so far of the terms that a message will make jump; return those."""
        jumping = [
            index
            for index, term in enumerate(self._terms)
            if term.use == 'change'
            and term.topic == topic
            and term.measure.jumps(self._detections.topics[topic].sample(message, now))
        ]
        for index in jumping:
            self._banked[index] = self._amount(index)
        return jumping

    def go_on_after_jump(self, jumping: list[int]) -> None:
        """Measure these terms' further changes from their present values."""
        for index in jumping:
            self._before[index] = self._value(self._terms[index])

    def unknown(self) -> list[str]:
        """The topics of the terms that cannot be told."""
        return [
            term.topic
            for term, banked in zip(self._terms, self._banked)
            if (not math.isfinite(banked) if term.use == 'sum' else self._value(term) is None)
        ]

    def amounts(self) -> tuple[float, ...]:
        """What each term has measured since the account was opened."""
        return tuple(map(self._amount, range(len(self._terms))))

    def _amount(self, index: int) -> float:
        term, banked, before = self._terms[index], self._banked[index], self._before[index]
        if term.use == 'sum' or (value := self._value(term)) is None:
            return banked
        if term.use == 'value':
            return _or_zero(value)
        return banked if before is None else banked + _or_zero(term.measure.change(value, before))

    def _value(self, term: MeasuredReward) -> Measured:
        return _usable(self._detections.topics[term.topic].value(term.measure))


def _usable(value: Measured) -> Measured:
    """In a reward, an infinity is as unusable as an unknown."""
    return None if value is None or math.isinf(value) else value


def _or_zero(value: float) -> float:
    return 0.0 if math.isnan(value) else value
