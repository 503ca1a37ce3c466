"""Time every API call and CLI verb on small and large inputs.

api    CPU time of each call, with a hundred times the features or the actions
cli    CPU time, wall time and peak memory of each verb, as a process
steps  the same for the verbs that read or measure a run, on one size and on ten times that
cores  one sweep on one core and on two
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from clrl_ros import Schema, Transition, load_learner, make_learner
from clrl_ros.learning.algorithms import ALGORITHMS

sys.path.append(str(Path(__file__).resolve().parents[1] / 'test'))
from robot_bags import BagWriter
from robot_files import BOOL, write_robot

SIZES = [(40, 8), (4_000, 8), (40, 800)]
VALUES = 4
STEPS = 1_000
SWEEPS = {
    'small.yaml': 'tasks: [chase]\nalgorithms: [q]\nseeds: 2\nsteps: 250\ntests: {episodes: 1}',
    'many.yaml': 'tasks: [chase]\nalgorithms: [q]\nseeds: 100\nsteps: 250\ntests: {episodes: 1}',
    'cores.yaml': 'tasks: [chase]\nalgorithms: [biased_q]\nseeds: 8\nsteps: 80000\n'
    'tests: {first: 80000}',
}
COMMANDS = [
    '--help',
    'train --help',
    'train chase --steps 1 --run first',
    'train chase --steps 3000 --run small',
    'train chase --steps 3000 --noise 1000 --run wide',
    'train tic_tac_toe --algorithm q --steps 100000 --run tenth',
    'train tic_tac_toe --algorithm q --steps 1000000 --run long',
    'eval chase --checkpoint small',
    'eval chase --noise 1000 --checkpoint wide',
    'eval tic_tac_toe --checkpoint long',
    'explain small',
    'explain wide',
    'report small',
    'report wide',
    'report long',
    'sweep small.yaml --jobs 1',
    'sweep many.yaml --jobs 1 -o many',
    'sweep many.yaml -o many',
    'report many',
    'detect robot.yaml --bag 10s/drive',
    'detect robot.yaml --bag 1000s/drive',
    'train robot.yaml --bag 10s/drive',
    'train robot.yaml --bag 1000s/drive',
    'run chase --steps 3000',
    'reproduce --quick',
]

LOOKS_AT_RUNS = [
    'train rover_goal --steps 3600 --run rover',
    'train rover_goal --algorithm q --steps 3600 --run short',
    'train rover_goal --algorithm q --steps 36000 --run tenfold',
    'explain rover --step 3000',
    'explain short --step 3000',
    'explain tenfold --step 30000',
    'report short',
    'report tenfold',
]
EVALUATION = 'eval robot.yaml --checkpoint toy.npz --autostart --episodes {}'


def row(*cells):
    print('| ' + ' | '.join(map(str, cells)) + ' |', flush=True)


def header(*titles):
    print()
    row(*titles)
    print('|---' * len(titles) + '|')


def duration(seconds):
    if seconds < 1e-3:
        return f'{seconds * 1e6:.0f} µs'
    return f'{seconds * 1e3:.3g} ms' if seconds < 1 else f'{seconds:.3g} s'


def cpu_time(call, arguments):
    """The mean CPU time of a call over the arguments."""
    started = time.process_time()
    for argument in arguments:
        call(argument)
    return (time.process_time() - started) / len(arguments)


def time_api(algorithm, features, actions, folder):
    """One-hot sensors take random values, and the first of them names the rewarded action."""
    names = [f's{bit // VALUES}={bit % VALUES}' for bit in range(features)]
    action_names = [f'a{index}' for index in range(actions)]
    draws = np.random.default_rng(features).integers(VALUES, size=(STEPS + 51, features // VALUES))
    situations = np.eye(VALUES, dtype=bool)[draws].reshape(-1, features)
    some, path = situations[-50:], folder / 'learner.npz'

    def make(seed):
        return make_learner(algorithm, Schema(names, action_names), seed)

    def step(index):
        action = learner.act(situations[index])
        reward = float(action == draws[index, 0])
        learner.learn(Transition(situations[index], action, reward, situations[index + 1]))

    learner = make(0)
    return {
        'make': cpu_time(make, [1]),
        'act + learn': cpu_time(step, range(STEPS)),
        'greedy act': cpu_time(lambda bits: learner.act(bits, explore=False), some),
        'values': cpu_time(learner.values, some),
        'relevance': cpu_time(learner.relevance, some),
        'explain': cpu_time(learner.explain, some),
        'relevance table': cpu_time(lambda _: learner.relevance_table(), [0]),
        'rules': cpu_time(lambda _: learner.rules(), [0]),
        'save': cpu_time(learner.save, [path]),
        'load': cpu_time(load_learner, [path]),
    }


def api(folder):
    for index, (algorithm, size) in enumerate((a, size) for a in ALGORITHMS for size in SIZES):
        times = time_api(algorithm, *size, folder)
        if index == 0:
            header('Learner', 'Features × actions', *times)
        row(f'`{algorithm}`', '{:,} × {:,}'.format(*size), *map(duration, times.values()))


def clrl(line, folder):
    """Run a command; return its CPU seconds, its wall seconds and its peak megabytes."""
    command = [sys.executable, '-m', 'clrl_ros.cli', *line.split()]
    environment = {**os.environ, 'CLRL_RUNS': str(folder / 'runs')}
    started = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            log.seek(0)
            sys.exit(f'clrl {line} failed: {log.read().decode()}')
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024


def write_drive(folder, seconds):
    """A rover's bag: a small scan and a command, each at 10 Hz."""
    bag = BagWriter()
    for tick in range(10 * seconds):
        now, blocked = 100 + tick / 10, tick % 50 < 10
        bag.add('/scan', now, bag.scan(now, 0.3 if blocked else 2.0))
        bag.add('/cmd_vel', now, bag.twist(turn=0.8) if blocked else bag.twist(x=0.2))
    bag.write(folder / f'{seconds}s')


def cli(folder):
    write_robot(folder, reward=[{'feature': 'front.blocked', 'value': -1}])
    for seconds in (10, 1000):
        write_drive(folder, seconds)
    time_commands(COMMANDS, folder)


def steps(folder):
    """The robot has one switch, and episodes of two steps of 0.05 s. This needs ROS."""
    import toy_robot
    from harness import Ros

    features, episode = {'switch': {'topic': 'switch', 'type': BOOL}}, {'steps': 2, 'reset': 'none'}
    write_robot(folder, period=toy_robot.PERIOD, features=features, episode=episode)
    make_learner('fitted_cl', Schema(['switch'], ['forward', 'left'])).save(folder / 'toy.npz')
    time_commands(LOOKS_AT_RUNS, folder)
    with Ros(folder) as ros:
        ros.run(*toy_robot.COMMAND)
        time_commands(map(EVALUATION.format, (5, 50)), folder)


def time_commands(lines, folder):
    header('Command', 'CPU', 'Wall', 'Peak MB', 'Page')
    for line in lines:
        runs = [clrl(line, folder) for _ in range(5 if 'help' in line else 1)]
        cpu, wall, megabytes = map(median, zip(*runs))
        page = f'{(folder / "report.html").stat().st_size / 1e3:.0f} kB' if 'report' in line else ''
        row(f'`clrl {line}`', duration(cpu), duration(wall), f'{megabytes:.0f}', page)


def cores(folder):
    one, two = (clrl(f'sweep cores.yaml --jobs {n} -o cores{n}', folder)[1] for n in (1, 2))
    header('One core', 'Two cores', 'Speed-up')
    row(duration(one), duration(two), f'{one / two:.2f}')


def main():
    parts = {'api': api, 'cli': cli, 'steps': steps, 'cores': cores}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument('part', nargs='?', choices=parts, help='default: all')
    chosen = parser.parse_args().part
    with tempfile.TemporaryDirectory() as folder:
        for name, text in SWEEPS.items():
            Path(folder, name).write_text(text)
        for name in [chosen] if chosen else parts:
            parts[name](Path(folder))


if __name__ == '__main__':
    main()
