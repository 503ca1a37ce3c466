"""Time the learner and grid_world nodes as real processes, on a private ROS domain.

loop     the lock-step loop beside a bare ping-pong of the same message, and the learner's memory
latency  from observation received to action published, at 50 Hz, while the learner refits
start    from the start of a node's process until it has logged that it is ready
"""

import argparse
import json
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray

from clrl_ros.share import config_file

sys.path.append(str(Path(__file__).resolve().parents[1] / 'test'))
from harness import PATIENCE, Ros, seconds_of, values_of

LOOPS = {
    'biased_q': ('biased_q', {}),
    'cl': ('cl', {}),
    'fitted_cl': ('fitted_cl', {}),
    'fitted_cl, 1,021 features': ('fitted_cl', {'noise': 1000}),
}


@contextmanager
def domain():
    with tempfile.TemporaryDirectory() as folder, Ros(folder) as ros:
        yield ros


def bare_rate(executor, seconds):
    with domain() as ros:
        script = Path(__file__).with_name('ping_pong.py')
        ros.run(sys.executable, script, 'pong', executor, seconds)
        ping = ros.run(sys.executable, script, 'ping', executor, seconds)
        ping.wait(PATIENCE + seconds)
        return float(ping.output), None


def loop_rate(algorithm, task_settings, seconds, seed):
    """Read the rate off the world's diagnostics, since a listener would slow the loop."""
    with domain() as ros:
        reports = ros.listen('/diagnostics', DiagnosticArray)
        learner = ros.start('learner', algorithm=algorithm, seed=seed)
        ros.start('grid_world', seed=seed, **task_settings)

        def counts():
            of_world = [(values_of(r), seconds_of(r)) for r in reports if 'step' in values_of(r)]
            steps = [(int(v['step']) - int(v['episodes']), at) for v, at in of_world]
            return [(step, at) for step, at in steps if step > 0]

        ros.wait_until(lambda: len(counts()) > seconds, PATIENCE + seconds)
        (first, began), *_, (last, ended) = counts()
        return (last - first) / (ended - began), learner.megabytes('VmHWM')


def loop(args):
    results = {}
    for seed in range(args.rounds):
        for executor in ('events', 'default'):
            name = f'bare ping-pong, {executor} executor'
            results.setdefault(name, []).append(bare_rate(executor, args.seconds))
        for name in args.only or LOOPS:
            results.setdefault(name, []).append(loop_rate(*LOOPS[name], args.seconds, seed))
    rates = {name: np.array([rate for rate, _ in runs]) for name, runs in results.items()}
    events, default, *_ = rates.values()
    print(f'{"":34} steps/s   worst  of events  of default  learner MB')
    for name, runs in results.items():
        rate, memory = rates[name], max(megabytes or 0 for _, megabytes in runs)
        shares = f'{median(rate / events):10.0%} {median(rate / default):11.0%}'
        print(f'{name:34} {median(rate):7.0f} {min(rate):7.0f} {shares} {memory or "":11}')


def latency(args):
    print('features  answers  median ms  p99 ms  worst ms  learner MB  with worker')
    for noise in (0, 1000):
        with domain() as ros:
            script = Path(__file__).with_name('timed_learner.py')
            learner = ros.run(sys.executable, script, '--ros-args', '-p', 'save_interval:=5')
            ros.start('grid_world', rate=50, noise=noise)
            time.sleep(args.seconds)
            alone, both = (learner.megabytes('VmHWM', children) for children in (False, True))
            learner.stop()
            delays = json.loads(learner.output.splitlines()[-1])
        figures = ' '.join(f'{delay:9.2f}' for delay in np.percentile(delays, [50, 99, 100]))
        print(f'{21 + noise:8} {len(delays):8} {figures} {alone:11} {both:12}')


def start(args):
    nodes = {
        'learner': ({}, 'waiting for a schema'),
        'grid_world': ({}, 'running chase'),
        'robot_bridge': ({'robot': config_file('hexapod_gait.yaml')}, 'a step every'),
        'hexapod_sim': ({}, 'simulating'),
    }
    print('node          median s  worst s')
    for executable, (parameters, ready) in nodes.items():
        times = [time_to(ready, executable, parameters) for _ in range(args.rounds)]
        print(f'{executable:13} {median(times):8.2f} {max(times):8.2f}')


def time_to(ready, executable, parameters):
    with domain() as ros:
        began = time.monotonic()
        process = ros.start(executable, **parameters)
        ros.wait_until(lambda: ready in process.output)
        return time.monotonic() - began


if __name__ == '__main__':
    benchmarks = {benchmark.__name__: benchmark for benchmark in (loop, latency, start)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument('benchmark', choices=benchmarks)
    parser.add_argument('--rounds', type=int, default=5)
    parser.add_argument('--seconds', type=int, default=5, help='of each measurement')
    parser.add_argument('--only', nargs='+', choices=LOOPS, help='the loops to time')
    arguments = parser.parse_args()
    benchmarks[arguments.benchmark](arguments)
