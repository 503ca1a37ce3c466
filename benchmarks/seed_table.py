"""The command line and the table of a benchmark whose parts each run on several seeds."""

import argparse
from collections.abc import Collection, Sequence
from statistics import median

from clrl_ros.cli import tables


def parse_choice(
    description: str, flag: str, names: Collection[str], first_seed: int
) -> tuple[list[str], range]:
    """The parts and the seeds that the command line asks for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(flag, dest='names', nargs='+', choices=names, default=list(names))
    parser.add_argument('--seeds', type=int, default=5)
    parser.add_argument('--first-seed', type=int, default=first_seed)
    args = parser.parse_args()
    return args.names, range(args.first_seed, args.first_seed + args.seeds)


def show_seeds(title: str, seeds: range, found: Sequence[dict[str, float]]) -> dict[str, float]:
    """Print each seed's figures, with their median, least and greatest. Returns the medians."""
    results = dict(zip(seeds, found))
    for summary in (median, min, max):
        results[summary.__name__] = {name: summary(x[name] for x in found) for name in found[0]}
    rows = ([seed, *(f'{x:.4g}' for x in row.values())] for seed, row in results.items())
    tables.show('', title, tables.table(['seed', *found[0]], rows))
    return results['median']
