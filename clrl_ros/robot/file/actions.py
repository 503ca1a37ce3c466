"""Actions and their parts: the `actions` and `guards` sections."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import compress, product
from typing import Any, NamedTuple

import numpy as np

from clrl_ros import limits
from clrl_ros.errors import InputError, listed, quoted
from clrl_ros.protocol.names import action_of, parts_of, value_of, variable_of
from clrl_ros.protocol.transition import Bits, Ints
from clrl_ros.robot.file.commands import Command, Commands, read_command, read_stop
from clrl_ros.robot.file.source import Source, items
from clrl_ros.robot.message_types import Field, checked_message, leaves
from clrl_ros.robot.trajectory import TRAJECTORY, check_not_empty
from clrl_ros.yaml_file import Key

# These carry a word or a signal, not a set point: each is sent whole, and only when asked for.
_SIGNALS = ('std_msgs/msg/String', 'std_msgs/msg/Empty')


class Guard(NamedTuple):
    """The actions that are illegal while a feature is on."""

    feature: str
    forbidden: Bits


@dataclass(frozen=True)
class Actions:
    """The learner's actions, with the commands of each, in the same order."""

    names: tuple[str, ...]
    commands: tuple[Commands, ...]
    stop: Commands
    entries: dict[str, Commands]
    """The commands of each name in the file: a plain action, or a part."""
    guards: tuple[Guard, ...] = ()

    def forbidden_by(self) -> dict[str, list[str]]:
        """The names of the actions that each guard's feature forbids."""
        found: dict[str, list[str]] = {}
        for feature, forbidden in self.guards:
            found.setdefault(feature, []).extend(compress(self.names, forbidden))
        return found

    @cached_property
    def containing(self) -> dict[str, Ints]:
        """For each name in the file, the actions that it is or is a part of."""
        found: dict[str, list[int]] = {}
        for index, action in enumerate(self.names):
            for name in parts_of(action):
                found.setdefault(name, []).append(index)
        return {name: np.array(indices, np.intp) for name, indices in found.items()}


def read_actions(source: Source, features: Collection[str]) -> Actions:
    """Read the three sections. The actions are the plain ones, then the product of the parts."""
    entries = {
        name: tuple(read_command(source, *item) for item in items(('actions', name), entry))
        for name, entry in source.data['actions'].items()
    }
    driven = [command for commands in entries.values() for command in commands]
    stop = read_stop(source, driven)
    topics = {command.topic for command in driven if command.type not in _SIGNALS}
    choices = _combinations(source, entries)
    commands = []
    for choice in choices:
        with source.file.at('actions'):
            merged = _merge(choice, (command for name in choice for command in entries[name]))
        with source.file.at('actions', action_of(choice)):
            for command in merged:
                if command.type == TRAJECTORY:
                    check_not_empty(command.message)
        # A topic that this action leaves alone must not go on with the last action's command.
        idle = topics - {command.topic for command in merged}
        commands.append(merged + tuple(command for command in stop if command.topic in idle))
        if len(choice) > 1:
            for command in merged:
                key = ('actions', action_of(choice))
                checked_message(
                    source.file, key, command.message, Field(command.type), source.types
                )
    actions = Actions(tuple(map(action_of, choices)), tuple(commands), stop, entries)
    guards = tuple(
        Guard(
            source.choice((*key, 'feature'), 'feature', entry['feature'], features),
            action_mask(source, (*key, 'forbid'), entry['forbid'], actions),
        )
        for key, entry in items(('guards',), source.data.get('guards', []))
    )
    return replace(actions, guards=guards)


def action_mask(source: Source, key: Key, names: Any, actions: Actions) -> Bits:
    """The actions that are one of these names, or have one of them as a part."""
    mask = np.zeros(len(actions.names), bool)
    for place, name in items(key, names):
        mask[actions.containing[source.choice(place, 'action', name, actions.containing)]] = True
    return mask


def _combinations(source: Source, entries: dict[str, Commands]) -> list[tuple[str, ...]]:
    plain: list[tuple[str, ...]] = []
    parts: dict[str, list[str]] = {}
    for name in entries:
        part, value = variable_of(name), value_of(name)
        if len(parts_of(name)) > 1 or not part or value == '' or '=' in (value or ''):
            raise source.file.error(('actions', name), 'expected a name like left or leg=lift')
        if value:
            parts.setdefault(part, []).append(name)
        else:
            plain.append((name,))
    count = len(plain) + math.prod(map(len, parts.values())) * bool(parts)
    if not count:
        raise source.file.error(('actions',), 'needs at least one action')
    if count > limits.ACTIONS:
        raise source.file.error(('actions',), f'past the limit of {limits.ACTIONS:,} actions')
    sizes = {name: sum(1 for c in entries[name] for _ in leaves(c.message)) for name in entries}
    choices = plain + (list(product(*parts.values())) if parts else [])
    if sum(sizes[name] + 1 for choice in choices for name in choice) > limits.COMMAND_VALUES:
        raise source.file.error(
            ('actions',), f'their messages are past the limit of {limits.COMMAND_VALUES:,} values'
        )
    return choices


def _merge(choice: tuple[str, ...], commands: Iterable[Command]) -> Commands:
    """Make one message of those that an action's parts publish on one topic."""
    groups: dict[object, list[Command]] = {}
    for index, command in enumerate(commands):
        groups.setdefault(index if command.type in _SIGNALS else command.topic, []).append(command)
    merged = []
    for group in groups.values():
        try:
            message = reduce(_join, (command.message for command in group))
        except InputError as error:
            raise InputError(
                f'the messages of {listed(choice)} on {group[0].topic} do not fit together: {error}'
            ) from None
        merged.append(group[0]._replace(message=message, repeat=all(c.repeat for c in group)))
    return tuple(merged)


def _join(first: Any, second: Any, field: str = '') -> Any:
    if isinstance(first, dict) and isinstance(second, dict):
        shared = {name: _join(first[name], second[name], name) for name in first.keys() & second}
        return {**first, **second, **shared}
    if isinstance(first, list) and isinstance(second, list):
        if not (first and second and isinstance(first[0], dict)):
            return first + second
        if len(first) != len(second):
            raise InputError(f'{field} has both {len(first)} and {len(second)} items')
        return [_join(ours, theirs, field) for ours, theirs in zip(first, second)]
    if first != second:
        raise InputError(f'{field} is both {quoted(first)} and {quoted(second)}')
    return first
