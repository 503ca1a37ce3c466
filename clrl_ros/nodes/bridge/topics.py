"""A robot file's inputs on ROS: subscriptions that any publisher reaches."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from clrl_ros.errors import InputError
from clrl_ros.nodes.startup.process import steady_timer
from clrl_ros.nodes.topics.messages import BEST_EFFORT, EVERY_LATCHED, RELIABLE
from clrl_ros.robot.file.robot_file import Senses
from clrl_ros.robot.file.source import wrong_type
from clrl_ros.robot.message_types import installed_class
from clrl_ros.robot.sensing.frames import MOVING_TOPICS, STATIC_TOPICS, Frames

SENSOR = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
_TF_PERIOD = 0.1


def subscribe_with_info(
    node: Node, kind: Any, topic: str, take: Callable[[Any, dict[str, Any]], None], qos: QoSProfile
) -> None:
    """Get each message with what the middleware knows of it. No mismatch of QoS is logged."""

    # rclpy gives the info to a signature with two arguments; its EventsExecutor passes one pair.
    @wraps(take)
    def callback(*arguments: Any) -> None:
        take(*(arguments if len(arguments) == 2 else arguments[0]))

    quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
    node.create_subscription(kind, topic, callback, qos, event_callbacks=quiet)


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

    for qos in [RELIABLE, BEST_EFFORT, *[EVERY_LATCHED] * latched]:
        subscribe_with_info(node, kind, topic, take, qos)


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
        node.create_subscription(kind, topic, lambda message: receive(topic, message), SENSOR)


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


def subscribe_to_transforms(
    node: Node, frames: Frames, on_change: Callable[[], None] = lambda: None
) -> None:
    """Keep `frames` up to date, and tell it whether anything publishes transforms."""
    static, moving = (set(map(node.resolve_topic_name, t)) for t in (STATIC_TOPICS, MOVING_TOPICS))
    remark = 'tf is published'

    def add(message: Any) -> None:
        frames.add(message, is_static=False)
        on_change()

    def add_static(message: Any) -> None:
        frames.add(message, is_static=True)
        on_change()

    try:
        kind = installed_class('tf2_msgs/msg/TFMessage')
    except InputError:
        remark += ', but tf2_msgs is not installed to read it'
    else:
        for topic in static | moving:
            qos = EVERY_LATCHED if topic in static else BEST_EFFORT
            node.create_subscription(kind, topic, add_static if topic in static else add, qos)

    def look() -> None:
        if any(map(node.count_publishers, static | moving)):
            frames.awaited = remark

    steady_timer(node, _TF_PERIOD, look)


def node_of(endpoint: Any) -> str:
    """The full name of the node of a publisher or subscriber in the graph."""
    return f'{endpoint.node_namespace.rstrip("/")}/{endpoint.node_name}'
