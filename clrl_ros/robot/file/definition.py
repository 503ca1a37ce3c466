"""A robot file's definition: what its names mean, and what is stored with each step.

Guards, resets, the time limit, the stop and the settings of sensors are no part of it.
"""

import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from clrl_ros import limits
from clrl_ros.protocol.definition import Definition, Meaning
from clrl_ros.robot.file.actions import Actions
from clrl_ros.robot.file.commands import Command
from clrl_ros.robot.file.episode import Episode
from clrl_ros.robot.file.features import Detector
from clrl_ros.robot.file.rewards import MeasuredReward, Rewards
from clrl_ros.robot.file.wording import text_of
from clrl_ros.robot.message_types import leaves

KIND = 'robot file'
PERIOD, FEATURE, ACTION, REWARD, ENDING = 'period', 'feature ', 'action ', 'reward for ', 'ending '
"""How labels begin."""


class Stored(NamedTuple):
    """What is kept of a step besides the features and readings that the learner sees."""

    bits: tuple[str, ...]
    """The hidden features that rewards, endings or guards name."""
    numbers: dict[str, Detector]
    """By name, the detectors whose number is kept, so that a threshold can move."""
    amounts: dict[str, int]
    """By name, the position of each measured reward."""


def scored_features(rewards: Rewards, episode: Episode) -> set[str]:
    """The features that rewards or endings name."""
    return {term.feature for term in rewards.fixed if term.feature} | set(episode.end)


def define(
    period: float, detectors: list[Detector], actions: Actions, rewards: Rewards, episode: Episode
) -> tuple[Definition, Stored]:
    """Define the task of a file's sections."""
    scored = scored_features(rewards, episode)
    meant = [d for d in detectors if not d.hidden or scored & d.levels.keys()]
    meanings = [
        Meaning(PERIOD, text_of(period)),
        *map(feature_meaning, meant),
        *(
            Meaning(ACTION + name, _command_text(command), command.topic)
            for name, commands in actions.entries.items()
            for command in commands
        ),
        *(Meaning(REWARD + term.condition, text_of(term.value)) for term in rewards.fixed),
        *(Meaning(REWARD + amount_text(t), text_of(t.scale), t.topic) for t in rewards.measured),
        *(Meaning(ENDING + feature, 'ends the episode') for feature in episode.end),
    ]
    used = scored | {guard.feature for guard in actions.guards}
    bits = tuple(name for d in detectors if d.hidden for name in d.levels if name in used)
    stored = Stored(bits, _numbers(detectors, scored), dict(_amounts(rewards)))
    terms = {name: rewards.measured[index] for name, index in stored.amounts.items()}
    measured = [
        *(Meaning(name, 'on or off') for name in bits),
        *(Meaning(name, amount_text(term), term.topic) for name, term in terms.items()),
        *(Meaning(name, d.quantity, d.topic) for name, d in stored.numbers.items()),
    ]
    return Definition(KIND, tuple(meanings), tuple(measured[: limits.MEASURED])), stored


def feature_meaning(detector: Detector) -> Meaning:
    """A reading's text is just its quantity."""
    text = ', '.join(filter(None, [detector.quantity, detector.condition]))
    return Meaning(FEATURE + detector.name, text, detector.topic)


def amount_text(term: MeasuredReward) -> str:
    """What a measured reward is paid for."""
    return f'the {term.use} of {{{term.quantity}}}'


def _named(name: str, quantity: str) -> str:
    """A guard may come to measure something else, and its number then has another name."""
    return f'{name}@{zlib.crc32(quantity.encode()):08x}'


def _numbers(detectors: list[Detector], scored: set[str]) -> dict[str, Detector]:
    readings = {(d.topic, d.quantity) for d in detectors if d.is_reading}
    tested = [d for d in detectors if (d.topic, d.quantity) not in readings]
    tested.sort(key=lambda detector: (scored.isdisjoint(detector.levels), detector.name))
    return {_named(d.name, d.quantity): d for d in tested[: limits.STORED_NUMBERS]}


def _amounts(rewards: Rewards) -> Iterator[tuple[str, int]]:
    seen: Counter[str] = Counter()
    for index, term in sorted(enumerate(rewards.measured), key=lambda x: (x[1].scale, x[1].topic)):
        text = amount_text(term)
        seen[text] += 1
        yield _named(f'reward{seen[text]}', text), index


def _command_text(command: Command) -> str:
    """The fields that are not 0, with joints by name. A stamped velocity reads as a plain one."""
    joints = dict(enumerate(command.message.get('joint_names', ())))
    fields: dict[str, Any] = {} if command.repeat else {'repeat': False}
    for (*path, last), value in leaves(command.message):
        is_item = isinstance(last, int)
        if {*path[:1]}.isdisjoint(['header', 'joint_names']) and (value or is_item):
            name = joints.get(last, last) if isinstance(last, int) else last
            fields['.'.join(map(str, [*path, name])).removeprefix('twist.')] = value
    return text_of(fields) or '0'
