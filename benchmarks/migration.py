"""Compare migrated rover_goal policies with ones trained on the changed task from the start.

Run `python -m benchmarks.migration`, or add `speed` to time `clrl migrate`. The exit code is 1 if
a median is more than 5 points behind.
"""

import argparse
import re
import sys
import tempfile
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.speed import time_commands
from benchmarks.teaching import clrl
from clrl_ros import Transition, make_learner
from clrl_ros.cli import tables
from clrl_ros.experiments.tasks import make_world
from clrl_ros.share import config_file

TEXT = config_file('rover_goal.yaml').read_text()
CHANGES = {
    'rear sensor': TEXT.replace(
        'features:\n', 'features:\n  rear.range: {topic: scan, sector: [2.4, -2.4]}\n'
    ),
    'rear bit': TEXT.replace(
        'features:\n', 'features:\n  rear.near: {topic: scan, sector: [2.4, -2.4], below: 0.5}\n'
    ),
    'crash x3': TEXT.replace('bump, value: -10', 'bump, value: -30'),
}
WITHOUT_RANGES = re.sub(r'  \w+\.range:.*\n', '', TEXT)
EPISODES = 100
SIZES = 10_000, 100_000


def measure(folder: Path, seed: int) -> dict[str, float]:
    def train(name: str, *flags) -> Path:
        clrl('train', 'rover_goal', '--run', folder / name, '--seed', seed, *flags)
        return folder / name

    def success(checkpoint: Path, *flags) -> float:
        flags = '--checkpoint', checkpoint, '--seed', seed, '--episodes', EPISODES, *flags
        return clrl('eval', 'rover_goal', *flags)['success']

    old = train('old')
    blind, seeing = folder / 'blind.yaml', folder / 'seeing.npz'
    blind.write_text(WITHOUT_RANGES)
    clrl('migrate', train('blind', '--robot', blind), 'rover_goal', '-o', seeing)
    figures = {'all ranges: migrated': success(seeing), 'all ranges: afresh': success(old)}
    for name, text in CHANGES.items():
        robot, new = folder / f'{name}.yaml', folder / f'{name}.npz'
        robot.write_text(text)
        clrl('migrate', old, robot, '-o', new)
        figures[f'{name}: migrated'] = success(new, '--robot', robot)
        figures[f'{name}: afresh'] = success(train(name, '--robot', robot), '--robot', robot)
    return figures


def noisy_steps(world):
    driver, random = (world.references()[name] for name in ('scripted', 'random'))
    while True:
        now = world.reset()
        while not now.ended:
            action = (random if world.rng.random() < 0.3 else driver)(now.features, now.legal)
            before, now = now, world.step(action)
            yield Transition.between(before, action, now)


def speed(folder: Path) -> None:
    """The stores are filled by a script, with no refit, to a capacity that holds every step."""
    world = make_world('rover_goal')
    (folder / 'new.yaml').write_text(CHANGES['rear sensor'].replace('value: -10', 'value: -30'))
    for size in SIZES:
        learner = make_learner('fitted_cl', world.schema, capacity=size)
        for learner.steps, step in enumerate(islice(noisy_steps(world), size), 1):
            learner.state.experience.add(learner.steps, step)
        learner.save(folder / f'{size}.npz')
    time_commands((f'migrate {size}.npz new.yaml -o new{size}.npz' for size in SIZES), folder)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('part', nargs='?', choices=['speed'])
    parser.add_argument('--seeds', type=int, default=5)
    parser.add_argument('--first-seed', type=int, default=9001)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.part:
            speed(Path(folder))
            return 0
        seeds = range(args.first_seed, args.first_seed + args.seeds)
        found = [measure(Path(folder, str(seed)), seed) for seed in seeds]
    columns = {name: [figures[name] for figures in found] for name in found[0]}
    rows = (
        [name, *(f'{x:.2f}' for x in (*xs, median(xs), min(xs)))] for name, xs in columns.items()
    )
    tables.show(tables.table(['success', *map(str, seeds), 'median', 'min'], rows))
    medians = list(map(median, columns.values()))
    return int(
        any(afresh - migrated > 0.05 for migrated, afresh in zip(medians[::2], medians[1::2]))
    )


if __name__ == '__main__':
    sys.exit(main())
