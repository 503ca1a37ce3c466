"""`clrl sweep FILE`."""

import argparse
import json
import sys
from pathlib import Path

from clrl_ros.cli import options, tables
from clrl_ros.experiments.cells import run_cells
from clrl_ros.experiments.sweep_file import read_sweep
from clrl_ros.experiments.sweep_summary import Row, summarise
from clrl_ros.experiments.trial import run_trial
from clrl_ros.runs.csv_log import csv_text
from clrl_ros.runs.run_folder import runs_root

_HEADER = ('task', 'algorithm', 'figure', 'median', '95% interval', 'worst', 'its seed')


def main(parser: argparse.ArgumentParser, argv: list[str]) -> int:
    """Run the cells that have no result yet, and sum up all. The exit code is 1 if any failed."""
    parser.add_argument('file', type=Path, metavar='FILE', help='the sweep file')
    parser.add_argument(
        '-o', '--output', type=Path, metavar='DIR', help="default: the file's name, under runs"
    )
    options.add_workers(parser)
    options.add_json(parser)
    args = parser.parse_args(argv)
    folder = args.output or runs_root() / args.file.stem
    jobs = run_cells(run_trial, read_sweep(args.file), folder, args.jobs, args.scheduler)
    rows, failed = summarise(jobs), {str(job.folder): job.error for job in jobs if job.error}
    (folder / 'summary.csv').write_text(csv_text([Row._fields, *rows]), 'utf-8')
    if args.json:
        summary = [row._asdict() for row in rows]
        print(json.dumps({'folder': str(folder), 'summary': summary, 'failed': failed}))
    else:
        tables.show(tables.table(_HEADER, map(_cells, rows), names=3), f'runs: {folder}')
    if failed:
        print(f'{len(failed)} of {len(jobs)} cells failed; see their error.txt', file=sys.stderr)
    return int(bool(failed))


def _cells(row: Row) -> list[object]:
    median, low, high, worst = map(_number, (row.median, row.low, row.high, row.worst))
    return [row.task, row.algorithm, row.figure, median, f'{low} to {high}', worst, row.worst_seed]


def _number(value: float | None) -> str:
    if value is None:
        return 'not reached'
    return f'{value:,.0f}' if abs(value) >= 1000 else f'{value:.4g}'
