"""Time from each fault until the stop reaches the base, with real nodes and default settings."""

import argparse
import os
import pty
import random
import signal
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from geometry_msgs.msg import Twist
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

sys.path.append(str(Path(__file__).resolve().parents[1] / 'test'))
from harness import Ros
from robot import BEAMS, ros_scan, stream
from robot_files import write_robot


class Trials:
    """A robot with a 10 Hz lidar. Each fault is a generator: set up, cause it, then cure it."""

    def __init__(self, ros):
        self.ros, self.file = ros, write_robot(ros.folder)
        self.lidar = stream(ros, 'scan', ros_scan(BEAMS), 10)
        self.commands = ros.listen('cmd_vel', Twist)
        self.button = ros.node.create_publisher(Bool, 'emergency_stop', 10)
        self.service = ros.node.create_client(Trigger, 'robot_bridge/emergency_stop')
        self.learner, self.bridge = ros.start('learner'), self.start_bridge()

    def start_bridge(self):
        return self.ros.start('robot_bridge', robot=self.file, autostart=True)

    def resume(self):
        while not self.ros.call('robot_bridge/resume', Trigger).success:
            pass

    def time(self, fault):
        """Milliseconds to the stop, from a random moment at which the robot moves."""
        steps = fault()
        next(steps)
        self.ros.wait_until(lambda: self.commands and self.commands[-1] != Twist())
        self.ros.spin_for(random.uniform(0.2, 0.4))
        self.ros.wait_until(lambda: self.commands[-1] != Twist())
        began = time.perf_counter()
        next(steps)
        self.ros.wait_until(lambda: self.commands[-1] == Twist())
        delay = 1e3 * (time.perf_counter() - began)
        next(steps, None)
        return delay

    def button_pressed(self):
        yield
        yield self.button.publish(Bool(data=True))
        self.button.publish(Bool(data=False))
        self.resume()

    def service_called(self):
        yield self.ros.wait_until(self.service.service_is_ready)
        yield self.service.call_async(Trigger.Request())
        self.resume()

    def button_silent(self):
        button = self.ros.publisher('emergency_stop', Bool)
        repeating = self.ros.node.create_timer(0.1, lambda: button.publish(Bool()))
        yield self.ros.spin_for(1.3)
        yield repeating.cancel()
        self.ros.node.destroy_publisher(button)
        self.resume()

    def button_gone(self):
        button = self.ros.publisher('emergency_stop', Bool)
        yield button.publish(Bool())
        yield self.ros.node.destroy_publisher(button)
        self.resume()

    def sensor_silent(self):
        yield
        yield self.lidar.cancel()
        self.lidar.reset()

    def learner_silent(self):
        yield from self.frozen(self.learner)

    def bridge_frozen(self):
        yield from self.frozen(self.bridge)

    def frozen(self, process):
        yield
        yield process.send_signal(signal.SIGSTOP)
        process.send_signal(signal.SIGCONT)
        self.ros.spin_for(0.3)

    def bridge_killed(self):
        yield
        yield self.bridge.kill()
        self.bridge = self.start_bridge()

    def key_pressed(self):
        if self.learner:
            self.learner.stop(), self.bridge.stop()
            self.learner, (self.keyboard, terminal) = None, pty.openpty()
            run = [sys.executable, '-m', 'clrl_ros.cli', 'run', self.file, '--autostart']
            self.ros.run(*run, stdin=terminal)
        yield
        yield os.write(self.keyboard, b' ')
        self.resume()


FAULTS = [
    'button_pressed',
    'service_called',
    'button_silent',
    'button_gone',
    'sensor_silent',
    'learner_silent',
    'bridge_frozen',
    'bridge_killed',
    'key_pressed',
]

if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--times', type=int, default=10, help='of each fault')
    times = parser.parse_args().times
    with tempfile.TemporaryDirectory() as folder, Ros(folder) as ros:
        trials = Trials(ros)
        for name in FAULTS:
            delays = [trials.time(getattr(trials, name)) for _ in range(times)]
            print(f'{name}: median {median(delays):.1f} ms, worst {max(delays):.1f} ms', flush=True)
