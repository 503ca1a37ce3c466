"""What a file of a recording is to its reader, whatever the format."""

import sys
from collections.abc import Collection, Iterator
from types import ModuleType
from typing import NamedTuple, Protocol

from clrl_ros.errors import import_extra

StoredMessage = tuple[int, str, bytes]
"""When a message was recorded, in ns; its topic; and its bytes."""


class StoredTopic(NamedTuple):
    """A topic, with the definition of its type, or '' if the file has none."""

    name: str
    type: str
    definition: str


class Storage(Protocol):
    """One file."""

    topics: list[StoredTopic]
    is_cut_off: bool
    """Whether its end is missing, as far as has been read."""

    def records(self, topics: Collection[str]) -> Iterator[StoredMessage]:
        """The messages on these topics, in the order of their times."""


def zstd() -> ModuleType:
    """Python's module for Zstandard, which comes with rosbags where Python lacks it."""
    is_new = sys.version_info >= (3, 14)
    return import_extra('compression.zstd' if is_new else 'backports.zstd', 'rosbags>=0.11.11')
