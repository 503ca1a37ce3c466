"""A whole mcap file or ROS 1 bag, read through its index by rosbags."""

from collections.abc import Collection, Iterator
from typing import Any

from clrl_ros.robot.bags.storage import StoredMessage, StoredTopic


class IndexedFile:
    """`reader` is an open reader of rosbags."""

    is_cut_off = False

    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self.topics = [StoredTopic(c.topic, c.msgtype, c.msgdef.data) for c in reader.connections]

    def records(self, topics: Collection[str]) -> Iterator[StoredMessage]:
        """The messages on these topics, in the order of their times."""
        if connections := [c for c in self._reader.connections if c.topic in topics]:
            for connection, time, data in self._reader.messages(connections):
                yield time, connection.topic, data
