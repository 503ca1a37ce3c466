"""A robot file while it is read: its data, the message types, and the topics named so far."""

import math
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from clrl_ros.errors import quoted
from clrl_ros.robot.file.file_format import FILE_FORMAT
from clrl_ros.robot.message_types import Types, leaves, type_name
from clrl_ros.yaml_file import Key, read_yaml

_ROS_NAME = re.compile(r'(~?/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*', re.ASCII)
_ROS_NAME_LENGTH = 200


class TopicType(NamedTuple):
    """A topic's type, and the places in the file that give it."""

    name: str
    places: list[str]
    has_messages: bool = True
    """False if the file spells out no message or field of it, so that only the type matters."""


class Source:
    """What the readers of the file's sections share."""

    def __init__(self, path: str | Path, types: Types | None) -> None:
        self.file = read_yaml(path, FILE_FORMAT)
        self.data: dict[str, Any] = self.file.data
        self.types: Types = types or (lambda name: None)
        self.topics: dict[str, TopicType] = {}
        self.needs_tf = False
        for key, value in leaves(self.data):
            if isinstance(value, float) and not math.isfinite(value):
                raise self.file.error(key, f'expected a finite number, got {value}')

    def ros_name(self, key: Key, name: str) -> str:
        """Check the name of a topic or service."""
        if len(name) > _ROS_NAME_LENGTH or not _ROS_NAME.fullmatch(name):
            raise self.file.error(
                key, f'{quoted(name)} is not a ROS name: letters, digits and _, with / between'
            )
        return name

    def topic_type(self, key: Key, topic: str, entry: dict[str, Any]) -> str:
        """The type of an entry's topic, which only the first entry on a topic has to give."""
        known = self.topics.get(self.ros_name((*key, 'topic'), topic))
        if 'type' not in entry:
            if known is None:
                raise self.file.error(key, f"missing key 'type', the message type of {topic}")
            return known.name
        with self.file.at(*key, 'type'):
            name = type_name(entry['type'])
            self.types(name)
        known = self.topics.setdefault(topic, TopicType(name, []))
        if known.name != name:
            raise self.file.error(
                (*key, 'type'), f'{topic} is {name} here, but {known.name} at {known.places[0]}'
            )
        known.places.append(self.file.where((*key, 'type')))
        return name

    def choice(self, key: Key, kind: str, name: object, choices: Collection[str]) -> str:
        """Check a name that refers to something defined elsewhere in the file."""
        if str(name) not in choices:
            raise self.file.unknown(key, kind, str(name), choices)
        return str(name)

    def at_most_one(self, key: Key, entry: dict[str, Any], *names: str) -> str | None:
        """The one of these keys that the entry has, if any."""
        found = [name for name in names if name in entry]
        if len(found) > 1:
            raise self.file.error(key, f'{" and ".join(found)} do not go together; keep one')
        return found[0] if found else None


def items(key: Key, value: Any) -> list[tuple[Key, Any]]:
    """The items of a list with their keys, where one item may stand for a list of one."""
    if isinstance(value, list):
        return [((*key, index), item) for index, item in enumerate(value)]
    return [(key, value)]


def wrong_type(topic: str, wanted: TopicType, found: str, user: str) -> str:
    """Say that someone uses a topic with another type, and which lines to change."""
    hint = ''
    if not wanted.has_messages:
        hint = f' to `type: {found}`'
    elif found == f'{wanted.name}Stamped':
        hint = f', and put each message under `{wanted.name.rpartition("/")[2].lower()}:`'
    elif wanted.name == f'{found}Stamped':
        hint = f', and take each message out of `{found.rpartition("/")[2].lower()}:`'
    return (
        f'{user} has {topic} as {found}, but the robot file says {wanted.name}; '
        f'change {" and ".join(wanted.places[:8])}{hint}'
    )
