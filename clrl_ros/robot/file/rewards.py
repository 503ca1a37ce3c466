"""The terms of the `reward` section."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from clrl_ros.protocol.transition import Bits
from clrl_ros.robot.file.actions import Actions, action_mask
from clrl_ros.robot.file.measure_keys import read_measure
from clrl_ros.robot.file.source import Source, items
from clrl_ros.robot.sensing.measures import Angle, Measure
from clrl_ros.yaml_file import Key

_FIXED_KEYS = ('feature', 'action', 'value')


@dataclass(frozen=True)
class FixedReward:
    """Paid for a step that ends with `feature` on and took one of `actions`; None is any."""

    value: float
    feature: str | None
    actions: Bits | None


@dataclass(frozen=True)
class MeasuredReward:
    """`scale` times a measure's last `value`, its `change` over the step, or its `sum`."""

    topic: str
    measure: Measure
    use: str
    scale: float

    def amount(self, value: float, before: float) -> float:
        """What a step earns. An angle changes the short way round."""
        if self.use != 'change':
            return self.scale * value
        is_angle = isinstance(self.measure, Angle)
        return self.scale * (
            math.remainder(value - before, math.tau) if is_angle else value - before
        )


@dataclass(frozen=True)
class Rewards:
    """The terms whose sum is a step's reward."""

    fixed: tuple[FixedReward, ...] = ()
    measured: tuple[MeasuredReward, ...] = ()

    @cached_property
    def summed_topics(self) -> set[str]:
        """The topics of which every message counts, and which may be silent."""
        return {term.topic for term in self.measured if term.use == 'sum'}


def read_rewards(source: Source, features: Collection[str], actions: Actions) -> Rewards:
    """Read the section."""
    entries = items(('reward',), source.data.get('reward', []))
    return Rewards(
        tuple(_fixed(source, k, e, features, actions) for k, e in entries if 'topic' not in e),
        tuple(_measured(source, key, entry) for key, entry in entries if 'topic' in entry),
    )


def _fixed(
    source: Source, key: Key, entry: dict[str, Any], features: Collection[str], actions: Actions
) -> FixedReward:
    for name in entry:
        source.choice((*key, name), 'key (with no topic)', name, _FIXED_KEYS)
    if 'value' not in entry:
        raise source.file.error(key, "missing key 'value'")
    feature = mask = None
    if 'feature' in entry:
        feature = source.choice((*key, 'feature'), 'feature', entry['feature'], features)
    if 'action' in entry:
        mask = action_mask(source, (*key, 'action'), entry['action'], actions)
    return FixedReward(entry['value'], feature, mask)


def _measured(source: Source, key: Key, entry: dict[str, Any]) -> MeasuredReward:
    for name in _FIXED_KEYS:
        if name in entry:
            raise source.file.error((*key, name), 'does not go with a topic, which takes a scale')
    measure, base = read_measure(source, key, entry)
    if base and base.endswith('string'):
        raise source.file.error(key, 'the field is text, and a reward must be a number')
    is_plain = source.topics[entry['topic']].name.startswith('std_msgs/')
    use = entry.get('use', 'sum' if is_plain else 'value')
    return MeasuredReward(entry['topic'], measure, use, entry.get('scale', 1.0))
