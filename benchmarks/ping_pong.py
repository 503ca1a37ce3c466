"""The baseline of `nodes.py loop`: two bare rclpy processes bounce one chase observation.

Usage: ping_pong.py ping|pong events|default SECONDS. `ping` prints its round trips a second.
"""

import sys
import time

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.experimental import EventsExecutor

from clrl_ros.experiments.tasks import make_world
from clrl_ros.nodes.topics.messages import stamped, status
from clrl_ros.protocol.observation import Observation, observation_values


def bounce(role, executor_name, seconds):
    rclpy.init(args=[])
    node = rclpy.create_node(role)
    executor = EventsExecutor() if executor_name == 'events' else SingleThreadedExecutor()
    executor.add_node(node)
    publisher = node.create_publisher(DiagnosticArray, role, 10)
    arrivals = []

    def echo(message):
        arrivals.append(time.monotonic())
        publisher.publish(message)

    node.create_subscription(DiagnosticArray, 'pong' if role == 'ping' else 'ping', echo, 10)
    world = make_world('chase')
    observation = Observation('0123456789ab', 1000, world.reset(), applied=0)
    first = stamped(node, status('observation', observation_values(observation, world.schema)))
    while not arrivals:
        if role == 'ping':
            publisher.publish(first)
        deadline = time.monotonic() + 1
        while not arrivals and time.monotonic() < deadline:
            executor.spin_once(0.02)
    while time.monotonic() < arrivals[0] + seconds:
        executor.spin_once(0.02)
    print((len(arrivals) - 1) / (arrivals[-1] - arrivals[0]))
    node.destroy_node()
    rclpy.shutdown()


if __name__ == '__main__':
    bounce(sys.argv[1], sys.argv[2], float(sys.argv[3]))
