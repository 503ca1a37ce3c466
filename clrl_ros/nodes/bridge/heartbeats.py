"""The topic on which bridges and watchdogs show each other that they run."""

import os
import time
import uuid

from rclpy.node import Node
from std_msgs.msg import String

from clrl_ros.nodes.topics.messages import BEST_EFFORT
from clrl_ros.robot.control.heartbeat import HEARTBEAT_TOPIC, Beat, Roster, parse_beat


class Heartbeats:
    """Publishes a node's own beats, and keeps those of the others in `roster`."""

    def __init__(self, node: Node, patience: float) -> None:
        self.sender = f'{os.getpid()}-{uuid.uuid4().hex[:12]}'
        self.roster = Roster(patience)
        self._name = node.get_fully_qualified_name()
        # A beat that is sent again after a gap in the network would be old news.
        self._publisher = node.create_publisher(String, HEARTBEAT_TOPIC, BEST_EFFORT)
        node.create_subscription(String, HEARTBEAT_TOPIC, self._hear, BEST_EFFORT)

    def beat(self, topics: tuple[str, ...] = (), guards: tuple[str, ...] = ()) -> None:
        """Publish a beat."""
        self._publisher.publish(String(data=Beat(self.sender, self._name, topics, guards).text()))

    def _hear(self, message: String) -> None:
        beat = parse_beat(message.data)
        if beat and beat.sender != self.sender:
            self.roster.hear(beat, time.monotonic())
