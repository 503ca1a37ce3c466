"""A robot with one switch, as a process of its own. It prints a line for each command."""

import sys
import time

from geometry_msgs.msg import Twist
from rclpy.node import Node
from robot_files import BOOL, write_robot
from std_msgs.msg import Bool

from clrl_ros.nodes.startup.process import run_node

PERIOD = 0.05
COMMAND = [sys.executable, __file__]


def write_file(folder):
    features = {'switch': {'topic': 'switch', 'type': BOOL}}
    reward = [{'feature': 'switch', 'value': 1}]
    return write_robot(folder, period=PERIOD, features=features, reward=reward)


def commands(process):
    """The time of each command so far, and whether it moved the robot."""
    lines = [line.split() for line in process.output.split('\n')[:-1]]
    return [(float(line[1]), line[0] == 'move') for line in lines if line[0] in ('move', 'stop')]


class ToyRobot(Node):
    def __init__(self, **options):
        super().__init__('toy_robot', **options)
        self.switch = Bool()
        publisher = self.create_publisher(Bool, 'switch', 1)
        self.create_timer(PERIOD / 4, lambda: publisher.publish(self.switch))
        self.create_subscription(Twist, 'cmd_vel', self.obey, 10)

    def obey(self, twist):
        self.switch.data = twist.linear.x > 0
        print('stop' if twist == Twist() else 'move', time.time(), flush=True)


if __name__ == '__main__':
    sys.exit(run_node(ToyRobot))
