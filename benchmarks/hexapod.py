"""Measure the default learner on the hexapod, over seeds.

damage    the old and the new policy on a robot that loses a leg after 600 steps
transfer  50 chases on the hexapod, by a learner that has known only the grid world
ros       the gait after 600 steps through the three nodes, as separate processes
speed     `clrl train` against real time, and its memory
"""

import argparse
import resource
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from subprocess import DEVNULL, run

import numpy as np

from clrl_ros import load_learner, make_learner
from clrl_ros.cli import tables
from clrl_ros.experiments.cells import run_cells
from clrl_ros.experiments.evaluation import EVALUATION_SEEDS
from clrl_ros.experiments.tasks import make_world, tasks_of
from clrl_ros.experiments.training import interact
from clrl_ros.learning.learner import Learner
from clrl_ros.nodes.simulation.system import node_parameters
from clrl_ros.worlds.legged.anatomy import LEGS
from clrl_ros.worlds.world import World

GAIT_STEPS, DAMAGED_STEPS, GRID_STEPS = 600, 1000, 10_000
GAIT_FIGURES = ('speed', 'tripod_speed', 'falls', 'gait_score')
EPISODES = 3
ROS_SPEED = 5


def trained(world: World, steps: int, learner: Learner | None = None) -> Learner:
    learner = learner or make_learner('fitted_cl', world.schema, world.seed)
    for _ in islice(interact(learner, world), steps):
        pass
    return learner


def walk(learner: Learner, label: str, *names: str, **settings: str) -> dict:
    world = make_world('hexapod_gait', EVALUATION_SEEDS + learner.seed, **settings)
    figures = world.evaluate(learner.policy(), EPISODES)
    return {f'{name} {label}': figures[name] for name in names}


def damage(seed: int) -> dict:
    learner = trained(make_world('hexapod_gait', seed), GAIT_STEPS)
    leg, names = LEGS[seed % len(LEGS)], ('mean_return', 'speed', 'falls')
    before = walk(learner, 'before', *names, disabled_leg=leg)
    trained(make_world('hexapod_gait', seed + GAIT_STEPS, disabled_leg=leg), DAMAGED_STEPS, learner)
    return {'leg': leg, **before, **walk(learner, 'after', *names, disabled_leg=leg)}


def transfer(seed: int) -> dict:
    learner = trained(make_world('chase', seed), GRID_STEPS)
    figures = make_world('hexapod_chase', EVALUATION_SEEDS + seed).evaluate(learner.policy(), 50)
    figures['ratio'] = figures['seconds'] / figures['scripted_seconds']
    return {name: figures[name] for name in ('completed', 'seconds', 'scripted_seconds', 'ratio')}


def ros(seed: int) -> dict:
    sys.path.append(str(Path(__file__).resolve().parents[1] / 'test'))
    from harness import Ros

    with tempfile.TemporaryDirectory() as folder, Ros(folder) as domain:
        checkpoint, parameters = (
            Path(folder, 'gait.npz'),
            node_parameters('hexapod_gait', ROS_SPEED),
        )
        learner = domain.start('learner', seed=seed, steps=GAIT_STEPS, checkpoint=checkpoint)
        domain.start('hexapod_sim', seed=seed, **parameters['hexapod_sim'])
        domain.start('robot_bridge', **parameters['robot_bridge'])
        learner.wait()
        return walk(load_learner(checkpoint), '', *GAIT_FIGURES)


def speed(seed: int) -> dict:
    figures, steps = {}, 1000
    for task in tasks_of('hexapod_sim'):
        command = [sys.executable, '-m', 'clrl_ros.cli', 'train', task]
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            arguments = ['--steps', str(steps), '--seed', str(seed)]
            run([*command, *arguments], cwd=folder, stdout=DEVNULL, stderr=DEVNULL, check=True)
            seconds = time.perf_counter() - started
        figures[f'{task}, times real time'] = steps * make_world(task).robot.period / seconds
    return {**figures, 'peak MB': resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024}


PARTS = {part.__name__: part for part in (damage, transfer, ros, speed)}


def measure(cell: dict) -> dict:
    return PARTS[cell['task']](cell['seed'])


def show(title: str, seeds: range, results: list[dict]) -> None:
    def text(value: object) -> str:
        return value if isinstance(value, str) else f'{value:.4g}'

    rows = [[seed, *map(text, result.values())] for seed, result in zip(seeds, results)]
    columns = zip(*(result.values() for result in results))
    medians = ['' if isinstance(column[0], str) else text(np.median(column)) for column in columns]
    tables.show('', title, tables.table(['seed', *results[0]], [*rows, ['median', *medians]]))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument('part', choices=list(PARTS))
    parser.add_argument('--seeds', type=int, default=10)
    parser.add_argument('--first-seed', type=int, default=2001)
    parser.add_argument('--jobs', type=int, default=1)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    cells = [{'task': args.part, 'seed': seed} for seed in seeds]
    with tempfile.TemporaryDirectory() as folder:
        results = [job.result for job in run_cells(measure, cells, Path(folder), args.jobs)]
    if None in results:
        return 1
    show(args.part, seeds, results)
    return 0


if __name__ == '__main__':
    sys.exit(main())
