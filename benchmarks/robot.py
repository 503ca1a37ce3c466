"""Time the robot file's detectors, bags, and the bridge as a real process on a private domain.

scan    one 1,080-beam scan through 16 sectors, and ten times as many of each
bag     `clrl detect` and `clrl train` over a recording of the busy robot, start-up included
bridge  steps a second, CPU and memory with 200 features, a 40 Hz lidar and a 400 Hz IMU
learn   the TurtleBot file on a kinematic robot, over ten seeds: online, and from a bag of a drive
"""

import argparse
import itertools
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from clrl_ros import Transition, make_learner
from clrl_ros.robot.bags.recording import open_recording
from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.robot.task import RobotTask
from clrl_ros.share import config_file

sys.path.append(str(Path(__file__).resolve().parents[1] / 'test'))
from robot_arena import Arena
from robot_bags import BagWriter
from robot_files import SCAN, write_robot

BEAMS, SECTORS, FEATURES = 1080, 16, 200
IMU = 'sensor_msgs/msg/Imu'
TURTLEBOT = config_file('turtlebot3.yaml')
TRAINING_STEPS = 900
RNG = np.random.default_rng(0)


def sectors(count):
    edges = np.linspace(-math.pi, math.pi, count + 1).tolist()
    return {
        f'sector{n}': {'topic': 'scan', 'type': SCAN, 'sector': list(ends), 'below': 0.3}
        for n, ends in enumerate(itertools.pairwise(edges))
    }


def busy_features(count=FEATURES):
    """16 sectors, and a threshold with hysteresis on the IMU for each other feature."""
    fields = [f'{v}.{axis}' for v in ('angular_velocity', 'linear_acceleration') for axis in 'xyz']
    measures = [{'field': f} for f in fields] + [{'angle': a} for a in ('roll', 'pitch', 'yaw')]
    imu = {'topic': 'imu', 'type': IMU, 'hysteresis': 0.01}
    return sectors(SECTORS) | {
        f'imu{n % 9}.above{n}': {**imu, **measures[n % 9], 'above': n / 100 - 1}
        for n in range(count - SECTORS)
    }


def ranges(beams):
    """Returns, with a tenth of them infinite, NaN or zero."""
    odd = RNG.choice([math.inf, math.nan, 0], beams)
    return np.where(RNG.random(beams) < 0.1, odd, RNG.uniform(0.28, 8, beams)).astype(np.float32)


def ros_scan(beams):
    from sensor_msgs.msg import LaserScan

    layout = {'angle_min': -math.pi, 'angle_increment': math.tau / beams, 'range_max': 10.0}
    return LaserScan(ranges=ranges(beams).tolist(), **layout)


def time_scan(folder, seconds):
    for beams, count in [(BEAMS, SECTORS), (10 * BEAMS, SECTORS), (BEAMS, 10 * SECTORS)]:
        task = RobotTask(load_robot(write_robot(folder, features=sectors(count))))
        for label, sizes in [('fixed', [beams]), ('ever new', range(beams, beams + 300))]:
            scans, times = itertools.cycle([ros_scan(size) for size in sizes]), []
            for scan in itertools.islice(scans, 300):
                began = time.perf_counter()
                assert task.receive('scan', scan, began)
                times.append(1e6 * (time.perf_counter() - began))
            print(f'{beams:,} beams ({label} layout), {count} sectors: {median(times):.0f} µs')


def time_bag(folder, seconds):
    bag, duration = BagWriter(), 30 * seconds
    vector, unknown = bag.store.types['geometry_msgs/msg/Vector3'], np.zeros(9)
    for tick in range(int(400 * duration)):
        now, numbers = 100 + tick / 400, RNG.normal(0, 0.3, 9).tolist()
        turn = bag.store.types['geometry_msgs/msg/Quaternion'](*numbers[:3], 1.0)
        parts = turn, unknown, vector(*numbers[3:6]), unknown, vector(*numbers[6:]), unknown
        bag.add('/imu', now, bag.store.types[IMU](bag.header(now), *parts))
        if tick % 10 == 0:
            scan = bag.scan(now, 1.0)
            scan.ranges, scan.angle_increment = ranges(BEAMS), math.tau / BEAMS
            bag.add('/scan', now, scan)
        if tick % 20 == 0:
            bag.add('/cmd_vel', now, bag.twist(x=0.2) if tick % 800 < 400 else bag.twist(turn=0.8))
    path = bag.write(folder)
    for count, verb in itertools.product((20, FEATURES), ('detect', 'train')):
        robot = write_robot(folder, features=busy_features(count))
        command = [sys.executable, '-m', 'clrl_ros.cli', verb, robot, '--bag', path]
        began, peak = sum(os.times()[2:4]), 0
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                peak = max(peak, megabytes(process.pid))
                time.sleep(0.02)
        assert process.returncode == 0
        speed = duration / (sum(os.times()[2:4]) - began)
        print(f'clrl {verb}, {count} features: {speed:.0f}x real time (CPU), {peak:.0f} MB')


def megabytes(pid):
    lines = Path(f'/proc/{pid}/status').read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith('VmHWM')) / 1024


def cpu_seconds(pid):
    fields = Path(f'/proc/{pid}/stat').read_text().rpartition(')')[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf('SC_CLK_TCK')


def stream(ros, topic, message, rate):
    publisher = ros.node.create_publisher(type(message), topic, 10)

    def publish():
        message.header.stamp = ros.node.get_clock().now().to_msg()
        publisher.publish(message)

    return ros.node.create_timer(1 / rate, publish)


def time_bridge(folder, seconds):
    from diagnostic_msgs.msg import DiagnosticArray
    from geometry_msgs.msg import Twist
    from harness import Ros, values_of
    from sensor_msgs.msg import Imu

    for wait, algorithm in [(True, 'fitted_cl'), (False, 'fitted_cl'), (False, 'q')]:
        with Ros(folder) as ros:
            sections = {'period': 0.02, 'sensors': {'scan': {'wait': wait}}}
            robot = write_robot(folder, features=busy_features(), **sections)
            stream(ros, 'scan', ros_scan(BEAMS), 40)
            stream(ros, 'imu', Imu(), 400)
            ros.listen('cmd_vel', Twist)
            observations = ros.listen('observation', DiagnosticArray)
            ros.start('learner', algorithm=algorithm)
            bridge = ros.start('robot_bridge', robot=robot, autostart=True)
            ros.wait_until(lambda seen=observations: len(seen) > 100)
            observations.clear()
            began = cpu_seconds(bridge.pid)
            ros.spin_for(seconds)
            load = (cpu_seconds(bridge.pid) - began) / seconds
            steps = {v['step'] for v in map(values_of, observations) if 'applied' in v}
            print(
                f'wait: {wait}, {algorithm}: {len(steps) / seconds:.1f} steps a second, '
                f'{load:.0%} of a core, {megabytes(bridge.pid):.0f} MB'
            )


def learn_online(learner, robot, seed, folder):
    last = []

    def explore(now):
        if last:
            learner.learn(Transition(*last, now.reward, now.features, next_legal=now.legal))
        last[:] = now.features, learner.act(now.features, now.legal)
        return last[1]

    Arena(seed).mean_reward(RobotTask(robot), explore, TRAINING_STEPS)


def learn_from_drive(learner, robot, seed, folder):
    """A scripted driver turns away from what is ahead, with an unsteady hand on the stick."""
    arena, bag, rng = Arena(seed), BagWriter(), np.random.default_rng(seed)
    for step in range(TRAINING_STEPS):
        now, seen = 100 + 0.201 * step, arena.ranges()
        scan = bag.scan(now, 1.0)
        scan.ranges, scan.angle_min, scan.angle_increment = np.float32(seen), 0.0, math.tau / 360
        bag.add('/scan', now, scan)
        seen[seen == 0] = math.inf
        left, right, hand = seen[:45].min(), seen[-45:].min(), rng.uniform(0.8, 1.2)
        is_clear = min(left, right) > rng.uniform(0.2, 0.5)
        speed, turn = (
            (0.2 * hand, 0.0) if is_clear else (0.0, math.copysign(1.5 * hand, left - right))
        )
        command = {'header': bag.header(now), 'twist': bag.twist(x=speed, turn=turn)}
        bag.add('/cmd_vel', now + 0.001, bag.make('geometry_msgs/msg/TwistStamped', **command))
        arena.move(speed, turn, 0.2)
    with open_recording(bag.write(Path(tempfile.mkdtemp(dir=folder))), TURTLEBOT) as recording:
        for transition in recording.transitions(learner.schema):
            learner.learn(transition)


def score_learning(folder, seconds):
    robot = load_robot(TURTLEBOT)

    def score(teach, seed):
        learner = make_learner('fitted_cl', robot.schema, seed)
        if teach:
            teach(learner, robot, seed, folder)

        def policy(now):
            if teach:
                return learner.act(now.features, now.legal, explore=False)
            return RNG.choice(np.flatnonzero(now.legal))

        return Arena(1000 + seed).mean_reward(RobotTask(robot), policy, 1000)

    for name, teach in [('random', None), ('online', learn_online), ('bag', learn_from_drive)]:
        scores = [score(teach, seed) for seed in range(100, 110)]
        print(f'{name}: reward a step, median {median(scores):.2f}, worst {min(scores):.2f}')


PARTS = {
    'scan': time_scan,
    'bag': time_bag,
    'bridge': time_bridge,
    'learn': score_learning,
}

if __name__ == '__main__':
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument('part', choices=PARTS)
    parser.add_argument('--seconds', type=float, default=10, help='scales how long a part runs')
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        PARTS[args.part](Path(scratch), args.seconds)
