"""Whether the robot hears the commands on a topic, by who subscribes to it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from clrl_ros.robot.file.source import TopicType, wrong_type

# The default node names of tools that only watch, and of a node that is not yet discovered.
_WATCHERS = re.compile(
    r'_ros2cli_.*|rosbag2_recorder.*|rviz.*|rqt_gui_.*|plotjuggler.*|foxglove_bridge'
    r'|_NODE_NAME_UNKNOWN_'
)


class Subscriber(NamedTuple):
    """`mismatch` says why its QoS does not let it hear the bridge; it is empty if it does."""

    node: str
    type: str
    mismatch: str = ''


def why_unheard(topic: str, wanted: TopicType, subscribers: Iterable[Subscriber]) -> str | None:
    """Any subscriber but a known tool may be the base, so each such node must be able to hear."""
    possible = [s for s in subscribers if not _WATCHERS.fullmatch(s.node.rpartition('/')[2])]
    if not possible:
        return f'nothing subscribes to {topic}, or only tools that watch'
    hearing = {s.node for s in possible if s.type == wanted.name and not s.mismatch}
    for subscriber in (s for s in possible if s.node not in hearing):
        if subscriber.type != wanted.name:
            return wrong_type(topic, wanted, subscriber.type, f'the node {subscriber.node}')
        if subscriber.mismatch:
            return f'the node {subscriber.node} cannot hear {topic}: {subscriber.mismatch}'
    return None
