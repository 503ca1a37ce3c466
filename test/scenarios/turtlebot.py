"""The shipped TurtleBot 3 file drives a kinematic robot, and learning beats random actions."""

import math
import time
from contextlib import suppress

import numpy as np
import psutil
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped
from harness import PATIENCE, values_of
from rclpy.qos import qos_profile_sensor_data
from robot_arena import BEAMS, RANGE_MAX, RANGE_MIN, Arena
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan

from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.robot.task import RobotTask
from clrl_ros.share import config_file

LAUNCH_FILE = 'robot.launch.py'
FILE = config_file('turtlebot3.yaml')
BRIDGE = {'robot': FILE, 'use_sim_time': True}
TRAINING_STEPS, TEST_STEPS = 700, 300
_STEPS_AHEAD = 50
_TICK = 201_000_000  # ns


def arguments(folder):
    return {'namespace': 'burger', 'run_folder': folder / 'run', 'clrl_autostart': True, **BRIDGE}


def nodes(folder):
    return {
        'learner': {'namespace': 'burger', 'run_folder': folder / 'run'},
        'robot_bridge': {'namespace': 'burger', 'autostart': True, **BRIDGE},
    }


def _learners_children():
    """The processes that the learner has started for its refits."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            words = process.cmdline()
            if '__ns:=/burger' in words and any(word.endswith('learner') for word in words):
                return process.children()
    return []


class Simulator:
    """Each command for the present time moves it one step, a hundred times as fast as a real robot.

    That would outrun the refits, which have a low priority, so it waits for them now and then.
    """

    def __init__(self, node):
        self.arena, self._ticks = Arena(), 100
        self._moves, self._workers = 0, []
        self._clock = node.create_publisher(Clock, '/clock', 10)
        self._scans = node.create_publisher(LaserScan, 'burger/scan', qos_profile_sensor_data)
        node.create_subscription(TwistStamped, 'burger/cmd_vel', self._drive, 10)
        self._publish()

    def _drive(self, command):
        if command.header.stamp == self._now:
            self._moves += command.twist != Twist()
            if self._moves % _STEPS_AHEAD == _STEPS_AHEAD - 1:
                self._wait_for_refit()
            self.arena.move(command.twist.linear.x, command.twist.angular.z, _TICK * 1e-9)
            self._ticks += 1
            self._publish()
        else:
            self._clock.publish(Clock(clock=self._now))

    def _wait_for_refit(self):
        self._workers = self._workers or _learners_children()
        assert self._workers
        deadline = time.monotonic() + PATIENCE
        while any(worker.status() != psutil.STATUS_SLEEPING for worker in self._workers):
            assert time.monotonic() < deadline, 'a refit hangs'
            time.sleep(0.002)

    def _publish(self):
        seconds, nanoseconds = divmod(self._ticks * _TICK, 10**9)
        self._now = Time(sec=seconds, nanosec=nanoseconds)
        self._clock.publish(Clock(clock=self._now))
        scan = LaserScan(angle_increment=math.tau / BEAMS, range_min=RANGE_MIN, range_max=RANGE_MAX)
        scan.header.stamp, scan.ranges = self._now, self.arena.ranges().tolist()
        self._scans.publish(scan)


def check(ros, folder):
    simulator, rewards = Simulator(ros.node), {}

    def count(message):
        if 'applied' in (values := values_of(message)):
            rewards[values['step']] = float(values['reward'])

    ros.node.create_subscription(DiagnosticArray, 'burger/observation', count, 100)
    ros.wait_until(lambda: len(rewards) >= TRAINING_STEPS, 5 * PATIENCE)
    assert ros.set_parameter('burger/learner', 'learning', False).successful
    rewards.clear()
    ros.wait_until(lambda: len(rewards) >= TEST_STEPS)

    learned, rng = np.mean(list(rewards.values())), np.random.default_rng(0)
    task = RobotTask(load_robot(FILE))
    random = Arena().mean_reward(task, lambda now: rng.choice(np.flatnonzero(now.legal)), 2000)
    print(f'reward a step: learned {learned:.2f}, random {random:.2f}')
    assert learned > random + 0.3
    assert simulator.arena.bumps == 0
