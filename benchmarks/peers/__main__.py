"""Race fitted_cl against Stable-Baselines3, XCSF and our other learners.

Run `python -m benchmarks.peers` from the repository's root. Finished trials are kept, so a run
that is stopped resumes.
"""

import argparse
import shutil
import sys
from itertools import product
from pathlib import Path

from benchmarks.peers import plan, summary
from benchmarks.peers.goals import TASKS
from benchmarks.peers.trial import race
from clrl_ros.experiments.cells import run_cells

DOCS = Path(__file__).resolve().parents[2] / 'docs'


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser('python -m benchmarks.peers', description=__doc__)
    add, algorithms = parser.add_argument, list(plan.PLAN)
    add('--tasks', nargs='+', choices=list(TASKS), default=list(TASKS))
    add('--algorithms', nargs='+', choices=algorithms, default=algorithms)
    add('--seeds', type=int, help='seeds for each; by default, as settings.yaml says')
    add('--jobs', type=int, default=1, help='processes; more than one inflates the CPU seconds')
    add('--folder', type=Path, default=Path('runs/peers'), help='where finished trials are kept')
    add('--again', nargs='+', choices=algorithms, default=[], help='discard their kept trials')
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument('--tune', action='store_true', help='try every candidate in settings.yaml')
    mode.add_argument('--docs', action='store_true', help='rewrite the tables and plot in docs/')
    args = parser.parse_args()
    if args.docs and (args.tasks, args.algorithms) != (list(TASKS), algorithms):
        parser.error('--docs needs every task and algorithm')
    return args


def main() -> int:
    args, results, failed = parse(), {}, False
    for task, algorithm in product(args.tasks, args.algorithms):
        folder = args.folder / algorithm / task
        if algorithm in args.again and folder.exists():
            shutil.rmtree(folder)
        if args.tune:
            cells = list(plan.tuning(task, algorithm))
        else:
            cells = plan.comparison(task, algorithm, args.seeds)
        jobs = run_cells(race, cells, folder, args.jobs)
        failed |= any(job.error for job in jobs)
        results[task, algorithm] = [job.result for job in jobs if job.result]
        for job in jobs if args.tune else []:
            print(task, algorithm, job.cell['settings'], job.error or job.result['curve'][-1])
    if not args.tune:
        for name, table in summary.tables(results).items():
            print(f'\n{name}\n\n{table}')
    if args.docs and not failed:
        summary.write_tables(results, DOCS / 'benchmarks.md')
        summary.plot_chase(results, DOCS / 'images' / 'learning_curves.png')
    return int(failed)


if __name__ == '__main__':
    sys.exit(main())
