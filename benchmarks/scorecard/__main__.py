"""Measure steps until settled, for our learners and their peers: `make scorecard`.

Finished runs are kept, so only what is missing or out of date is run.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import joblib
import yaml

from benchmarks.scorecard import page
from benchmarks.scorecard.results import Results
from benchmarks.scorecard.rows import ROWS
from benchmarks.scorecard.run import Run

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
OURS = ('fitted_cl', 'cl', 'biased_q')
SETTINGS = {
    **{learner: dict.fromkeys(ROWS, {}) for learner in OURS},
    **yaml.safe_load((HERE / 'peers' / 'settings.yaml').read_bytes()),
}
SEEDS = {'fitted_cl': 10, 'cl': 3, 'biased_q': 3}
PEER_SEEDS, QUICK_SEEDS = 5, 2
FIRST_SEEDS, PEER_SEED, TUNING_SEED = {'fitted_cl': 12001}, 5001, 1
"""A learner that has been changed since its results were read needs a new first seed."""
QUICK_ROWS = ('rover', 'go2', 'chase', 'chase_late', 'cue', 'taxi', 'cart_pole')


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser('python -m benchmarks.scorecard', description=__doc__)
    add = parser.add_argument
    add('--quick', action='store_true', help='fitted_cl alone, on a few rows and tuning seeds')
    add('--rows', nargs='+', choices=list(ROWS), metavar='ROW', help=', '.join(ROWS))
    add('--learners', nargs='+', choices=list(SETTINGS))
    add('--seeds', type=int, help='how many, in place of the usual number for each learner')
    add('--again', action='store_true', help="rerun what is kept, as after editing a peer's code")
    add('--jobs', type=int, default=joblib.cpu_count(), help='processes; by default one a core')
    return parser.parse_args()


def plan(args: argparse.Namespace) -> list[Run]:
    """The quick form has seeds of its own, so that everyday use leaves the fresh ones fresh."""
    runs, rows = [], args.rows or (QUICK_ROWS if args.quick else ROWS)
    rows = [row for row in ROWS if row in rows or row in (ROWS[x].same_for_peers for x in rows)]
    for learner in args.learners or (OURS[:1] if args.quick else SETTINGS):
        seeds = args.seeds or (QUICK_SEEDS if args.quick else SEEDS.get(learner, PEER_SEEDS))
        first = TUNING_SEED if args.quick else FIRST_SEEDS.get(learner, PEER_SEED)
        for row in rows:
            if row in SETTINGS[learner]:
                settings = SETTINGS[learner][row]
                runs += [Run(learner, row, first + seed, settings) for seed in range(seeds)]
    return runs


def main() -> None:
    args = parse()
    runs = plan(args)
    results = Results(ROOT / 'runs' / 'scorecard' if args.quick else HERE / 'results')
    missing = [run for run in runs if args.again or not results.get(run)]
    with joblib.parallel_config('loky', inner_max_num_threads=1):
        parallel = joblib.Parallel(args.jobs, batch_size=1, return_as='generator')
    measured = parallel(joblib.delayed(run.measure)() for run in missing)
    for done, (run, result) in enumerate(zip(missing, measured), 1):
        results.add(run, result)
        state = f'{"settled" if result["settled"] else "not settled"} at {result["steps"]:,}'
        print(f'{done}/{len(missing)}', *run[:3], state, file=sys.stderr, flush=True)
    by_entry = defaultdict(list)
    for run in runs:
        by_entry[run.row, run.learner].append(results.get(run))
    print(*(f'\n{name}\n\n{table}' for name, table in page.tables(by_entry).items()), sep='\n')
    if not (args.quick or args.learners or args.seeds):
        page.write_docs(by_entry, ROOT)


if __name__ == '__main__':
    main()
