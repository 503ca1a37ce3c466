"""`clrl reproduce`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from clrl_ros.cli import options, tables
from clrl_ros.errors import InputError
from clrl_ros.experiments.cells import Cell, Function, Job, run_cells
from clrl_ros.experiments.reproduction.plan import FULL, QUICK, run_experiments
from clrl_ros.runs.run_folder import runs_root


def main(parser: argparse.ArgumentParser, argv: list[str]) -> None:
    """Run what has no result yet, then write the figures and tables."""
    parser.add_argument(
        '--quick', action='store_true', help=f'{QUICK.seeds} seeds and short runs, as a check'
    )
    parser.add_argument('-o', '--output', type=Path, metavar='DIR', help='default: under runs')
    options.add_workers(parser)
    args = parser.parse_args(argv)
    scale = QUICK if args.quick else FULL
    folder = args.output or runs_root() / ('reproduce' + '-quick' * args.quick)

    def run(function: Function, cells: Sequence[Cell]) -> list[Job]:
        jobs = run_cells(function, cells, folder / 'cells', args.jobs, args.scheduler)
        if failed := [job for job in jobs if job.error]:
            raise InputError(f'{len(failed)} cells failed; the first is {failed[0].folder}')
        return jobs

    results = run_experiments(scale, run)
    from clrl_ros.experiments.reproduction import agostini, luo
    from clrl_ros.experiments.reproduction.output import Output

    output = Output(folder)
    agostini.add_results(results, output)
    luo.add_results(results, output)
    for title, header, rows in output.tables:
        tables.show(title, tables.table(header, rows, names=2), '')
    done = [job.result for jobs in results.values() for job in jobs if job.result]
    minutes = sum(result['cpu_seconds'] + result['evaluation_seconds'] for result in done) / 60
    note = (
        f'{scale.seeds} seeds at {scale.share:.0%} of full length, in {minutes:.1f} CPU minutes. '
        'Curves show the median and the range.'
    )
    tables.show(note, f'figures and tables: {output.write_page(note)}')
