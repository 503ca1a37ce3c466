"""The terms of the `reward` section, and how they score a step."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from clrl_ros.protocol.names import parts_of, value_of, variable_of
from clrl_ros.protocol.transition import Bits, Ints
from clrl_ros.robot.file.actions import Actions, action_mask
from clrl_ros.robot.file.measure_keys import read_measure
from clrl_ros.robot.file.source import Source, items
from clrl_ros.robot.file.wording import quantity_text
from clrl_ros.robot.sensing.measure import Measure
from clrl_ros.yaml_file import TRUTH_WORDS, Key

_FIXED_KEYS = ('feature', 'action', 'action_changed', 'value')


class RewardInputs(NamedTuple):
    """All that was measured of a step's reward, before any `value` or `scale` is applied."""

    action: int
    previous_action: int | None
    """None in the first step of an episode, and after a stop."""
    features: frozenset[str]
    """Those that rewards or endings name, and that were on at the end of the step."""
    amounts: tuple[float, ...]
    """For each measured term: its value, its change or its sum."""


@dataclass(frozen=True)
class FixedReward:
    """Paid for a step that ends with `feature` on and took one of `actions`; None is any."""

    value: float
    feature: str | None
    actions: Bits | None
    choices: Ints | None = None
    """If given, a number for each action, which must differ from that of the step before."""
    condition: str = ''
    """All that in words, for the task's definition."""

    def is_earned(self, step: RewardInputs) -> bool:
        """Whether a step meets every condition."""
        choices, before = self.choices, step.previous_action
        return (
            (self.actions is None or bool(self.actions[step.action]))
            and (self.feature is None or self.feature in step.features)
            and (choices is None or (before is not None and _differ(choices, before, step.action)))
        )


def _differ(choices: Ints, before: int, action: int) -> bool:
    """An index past the last is an action that a migration has removed."""
    return before >= len(choices) or bool(choices[before] != choices[action])


@dataclass(frozen=True)
class MeasuredReward:
    """`scale` times a measure's last `value`, its `change` over the step, or its `sum`."""

    topic: str
    measure: Measure
    use: str
    scale: float
    quantity: str
    """The measure in words, for the task's definition."""


@dataclass(frozen=True)
class Rewards:
    """The terms whose sum is a step's reward."""

    fixed: tuple[FixedReward, ...] = ()
    measured: tuple[MeasuredReward, ...] = ()

    @cached_property
    def summed_topics(self) -> set[str]:
        """The topics of which every message counts, and which may be silent."""
        return {term.topic for term in self.measured if term.use == 'sum'}

    def score(self, step: RewardInputs) -> float:
        """The reward of a step."""
        measured = sum(term.scale * amount for term, amount in zip(self.measured, step.amounts))
        return float(measured + sum(term.value for term in self.fixed if term.is_earned(step)))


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
    feature = mask = choices = None
    if 'feature' in entry:
        feature = source.choice((*key, 'feature'), 'feature', entry['feature'], features)
    if 'action' in entry:
        mask = action_mask(source, (*key, 'action'), entry['action'], actions)
    if 'action_changed' in entry:
        choices = _choices(source, (*key, 'action_changed'), entry['action_changed'], actions)
    words = [feature] if feature else []
    if mask is not None:
        words.append(' or '.join(sorted(str(name) for _, name in items(key, entry['action']))))
    if choices is not None:
        part = entry['action_changed']
        words.append(f'a change of {part if part in _parts(actions) else "action"}')
    return FixedReward(entry['value'], feature, mask, choices, ' with '.join(words) or 'every step')


def _parts(actions: Actions) -> list[str]:
    return list(dict.fromkeys(variable_of(name) for name in actions.containing if value_of(name)))


def _choices(source: Source, key: Key, part: bool | str, actions: Actions) -> Ints:
    """Number the actions: each by itself, or by its value of one part."""
    parts = _parts(actions)
    if part not in parts and (part is True or TRUTH_WORDS.get(str(part).lower())):
        return np.arange(len(actions.names))
    source.choice(key, 'part', part, ['true', *parts])
    values = [
        ''.join(name for name in parts_of(action) if variable_of(name) == part)
        for action in actions.names
    ]
    return np.unique(values, return_inverse=True)[1]


def _measured(source: Source, key: Key, entry: dict[str, Any]) -> MeasuredReward:
    for name in _FIXED_KEYS:
        if name in entry:
            raise source.file.error((*key, name), 'does not go with a topic, which takes a scale')
    measure = read_measure(source, key, entry)
    if (measure.value_type or '').endswith('string'):
        raise source.file.error(key, 'the field is text, and a reward must be a number')
    is_plain = source.topics[entry['topic']].name.startswith('std_msgs/')
    use = entry.get('use', 'sum' if is_plain else 'value')
    if use == 'sum' and measure.needs_tf:
        raise source.file.error((*key, 'use'), 'this measure takes value or change, not sum')
    with source.file.at(*key):
        measure = measure.used_for(None)
    return MeasuredReward(
        entry['topic'], measure, use, entry.get('scale', 1.0), quantity_text(entry)
    )
