"""The message type and the QoS of the protocol's topics."""

from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

RELIABLE = QoSProfile(depth=1000, reliability=ReliabilityPolicy.RELIABLE)
LATCHED = QoSProfile(
    depth=1, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.TRANSIENT_LOCAL
)
BEST_EFFORT = QoSProfile(depth=RELIABLE.depth, reliability=ReliabilityPolicy.BEST_EFFORT)
EVERY_LATCHED = QoSProfile(
    depth=100, reliability=LATCHED.reliability, durability=LATCHED.durability
)
"""For a subscriber: deep enough for the last message of each of several publishers."""


def status(name: str, values: Mapping[str, str]) -> DiagnosticStatus:
    """One named set of keys and values."""
    pairs = [KeyValue(key=key, value=value) for key, value in values.items()]
    return DiagnosticStatus(name=name, values=pairs)


def stamped(node: Node, *statuses: DiagnosticStatus) -> DiagnosticArray:
    """A message that carries the node's present time."""
    message = DiagnosticArray(status=list(statuses))
    message.header.stamp = node.get_clock().now().to_msg()
    return message


class Outlet:
    """Publishes one status at a time, in a reused message: making one costs more than a step."""

    def __init__(self, node: Node, topic: str) -> None:
        self._publisher = node.create_publisher(DiagnosticArray, topic, RELIABLE)
        self._clock = node.get_clock().handle  # A `Time` object would cost as much as the rest.
        self._status = status(topic, {})
        self._message = stamped(node, self._status)

    def publish(self, values: Mapping[str, str]) -> None:
        """Publish these keys and values, stamped with the node's present time."""
        pairs = self._status.values
        if len(pairs) != len(values):
            pairs = self._status.values = [KeyValue() for _ in values]
        for pair, item in zip(pairs, values.items()):
            pair.key, pair.value = item
        stamp = self._message.header.stamp
        stamp.sec, stamp.nanosec = divmod(self._clock.get_now().nanoseconds, 1_000_000_000)
        self.repeat()

    def repeat(self) -> None:
        """Publish the last message again."""
        self._publisher.publish(self._message)
