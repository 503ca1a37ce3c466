"""Who subscribes to a node's commands, by the ROS graph."""

from collections.abc import Iterator

from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSCompatibility, qos_check_compatible

from clrl_ros.nodes.bridge.topics import node_of
from clrl_ros.robot.control.audience import Subscriber
from clrl_ros.robot.control.heartbeat import HEARTBEAT_TOPIC


def subscribers_of(node: Node, publisher: Publisher) -> Iterator[Subscriber]:
    """All but the bridges, which subscribe only to notice other publishers."""
    bridges = set(map(node_of, node.get_publishers_info_by_topic(HEARTBEAT_TOPIC)))
    # Only the graph's form of our QoS, with its defaults filled in, compares with that of others.
    name = node.get_fully_qualified_name()
    own = [e for e in node.get_publishers_info_by_topic(publisher.topic) if node_of(e) == name]
    for endpoint in node.get_subscriptions_info_by_topic(publisher.topic):
        if own and node_of(endpoint) not in bridges:
            verdict, reason = qos_check_compatible(own[0].qos_profile, endpoint.qos_profile)
            mismatch = reason.strip(';') if verdict == QoSCompatibility.ERROR else ''
            yield Subscriber(node_of(endpoint), endpoint.topic_type, mismatch)
