"""A robot file's topics on ROS: subscriptions that any publisher reaches, and commands."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from rclpy.duration import Duration
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from clrl_ros.nodes.topics.messages import LATCHED, RELIABLE
from clrl_ros.robot.file.actions import Actions, Command, Commands
from clrl_ros.robot.file.robot_file import Senses
from clrl_ros.robot.file.source import wrong_type
from clrl_ros.robot.message_types import build_message, installed_class

_SENSOR = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
_UNRELIABLE = QoSProfile(depth=RELIABLE.depth, reliability=ReliabilityPolicy.BEST_EFFORT)
_LAST_STOPS, _LAST_STOP_GAP = 3, 0.02  # for subscribers that acknowledge nothing
_ACKNOWLEDGEMENT = Duration(seconds=0.5)


def subscribe_to_all(
    node: Node, kind: Any, topic: str, receive: Callable[[Any, int], None], latched: bool = False
) -> None:
    """Get each message once, with the time it was sent, as surely as its publisher allows.

    No one QoS matches every publisher and also loses nothing, so there is a subscription for each.
    """
    order: deque[tuple[int, int]] = deque()
    seen = set()

    def take(message: Any, info: dict[str, Any]) -> None:
        identity = (info['source_timestamp'], info['publication_sequence_number'])
        if identity not in seen:
            seen.add(identity)
            order.append(identity)
            if len(order) > 4 * RELIABLE.depth:
                seen.discard(order.popleft())
            receive(message, info['source_timestamp'])

    # rclpy gives the info to a signature with two arguments; its EventsExecutor passes one pair.
    @wraps(take)
    def callback(*arguments: Any) -> None:
        take(*(arguments if len(arguments) == 2 else arguments[0]))

    for qos in [RELIABLE, _UNRELIABLE, *[LATCHED] * latched]:
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        node.create_subscription(kind, topic, callback, qos, event_callbacks=quiet)


def subscribe_to_sensor(
    node: Node, senses: Senses, topic: str, receive: Callable[[str, Any], None]
) -> None:
    """Get a sensor's readings, from a reliable or a best-effort publisher."""
    kind = installed_class(senses.topics[topic].name)
    newest = 0

    def take_newest(message: Any, sent: int) -> None:
        nonlocal newest
        if sent >= newest:
            newest = sent
            receive(topic, message)

    if senses.sensors[topic].latched:
        subscribe_to_all(node, kind, topic, take_newest, latched=True)
    else:
        node.create_subscription(kind, topic, lambda message: receive(topic, message), _SENSOR)


def type_faults(
    senses: Senses, topics: Iterable[str], endpoints_of: Callable[[str], list[Any]]
) -> dict[str, str]:
    """The topics on which other nodes wait, none of them with the robot file's type."""
    faults = {}
    for topic in topics:
        wanted, endpoints = senses.topics[topic], endpoints_of(topic)
        if endpoints and all(endpoint.topic_type != wanted.name for endpoint in endpoints):
            user = f'the node {endpoints[0].node_name}'
            faults[topic] = wrong_type(topic, wanted, endpoints[0].topic_type, user)
    return faults


class CommandPublishers:
    """Publishes commands. One that has a header carries the present time."""

    def __init__(self, node: Node, actions: Actions) -> None:
        self._clock, self._stop = node.get_clock(), actions.stop
        types = {c.topic: c.type for commands in (*actions.commands, self._stop) for c in commands}
        self.publishers = {
            topic: node.create_publisher(installed_class(name), topic, 10)
            for topic, name in types.items()
        }
        self._built: dict[int, Any] = {}

    def send(self, commands: Commands) -> None:
        """Publish these commands now."""
        for command in commands:
            self.publishers[command.topic].publish(self._message(command))

    def stop_for_good(self) -> None:
        """Publish the stop, and see that it arrives before the process ends."""
        self.send(self._stop)
        for _ in range(_LAST_STOPS - 1):
            time.sleep(_LAST_STOP_GAP)
            self.send(tuple(command for command in self._stop if command.repeat))
        for publisher in self.publishers.values():
            publisher.wait_for_all_acked(_ACKNOWLEDGEMENT)

    def unheard(self) -> list[str]:
        """The topics that nothing subscribes to."""
        return [p.topic_name for p in self.publishers.values() if not p.get_subscription_count()]

    def _message(self, command: Command) -> Any:
        if id(command) not in self._built:
            self._built[id(command)] = build_message(command.type, command.message)
        message = self._built[id(command)]
        header = getattr(message, 'header', None)
        if hasattr(header, 'stamp') and 'stamp' not in command.message.get('header', {}):
            message.header.stamp = self._clock.now().to_msg()
        return message
