"""`clrl report RUN...`."""

import argparse
from pathlib import Path

from clrl_ros.cli import tables
from clrl_ros.errors import InputError
from clrl_ros.runs.report.record import find_records


def main(parser: argparse.ArgumentParser, argv: list[str]) -> None:
    """Write the page, and print its path."""
    parser.add_argument(
        'runs', nargs='+', type=Path, metavar='RUN', help='a run folder, or a folder of them'
    )
    parser.add_argument(
        '-o',
        '--output',
        type=Path,
        default='report.html',
        metavar='FILE',
        help='default: report.html',
    )
    args = parser.parse_args(argv)
    if args.output.suffix.lower() not in ('.html', '.htm'):
        raise InputError(f'the output must be an .html file, not {args.output}')
    records = find_records(args.runs)
    with tables.working('drawing the report'):
        from clrl_ros.runs.report.page import report

        text = report(records)
    args.output.parent.mkdir(parents=True, exist_ok=True)
    args.output.write_text(text, 'utf-8', 'replace')
    print(args.output)
