"""The results as Markdown tables, and as a plot of learning curves."""

import math
import re
import statistics
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.peers.goals import GREEDY_CHASER_STEPS, TASKS
from benchmarks.peers.plan import PLAN
from clrl_ros.experiments.spread import spread

Results = dict[tuple[str, str], list[dict]]
"""The results of the seeds, by task and algorithm."""

_COLORS = ('#d55e00', '#0072b2', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#777777')
_RANDOM_STEPS = 267


def tables(results: Results) -> dict[str, str]:
    """Return the three tables by name."""
    return {
        'steps': _table(results, _steps),
        'cpu': _table(results, _cpu_seconds),
        'latency': _table(results, _microseconds),
    }


def write_tables(results: Results, page: Path) -> None:
    """Replace what stands between `<!-- peers:NAME -->` and `<!-- /peers -->` in a page."""
    text = page.read_text('utf-8')
    for name, table in tables(results).items():
        marked = rf'(?s)(<!-- peers:{name} -->\n).*?(<!-- /peers -->)'
        text = re.sub(marked, rf'\1\n{table}\n\n\2', text)
    page.write_text(text, 'utf-8')


def _table(results: Results, entry: Callable[[str, list[dict]], str]) -> str:
    tasks, algorithms = (list(dict.fromkeys(names)) for names in zip(*results))
    rows = [['Task', *(PLAN[algorithm]['title'] for algorithm in algorithms)]]
    rows.append(['---'] + ['---:'] * len(algorithms))
    for task in tasks:
        runs = [results.get((task, algorithm)) for algorithm in algorithms]
        rows.append(
            [TASKS[task].title, *(entry(task, seeds) if seeds else 'not run' for seeds in runs)]
        )
    return '\n'.join(f'| {" | ".join(row)} |' for row in rows)


def _steps(task: str, runs: list[dict]) -> str:
    unit = TASKS[task].schedule.get('unit', 'steps')
    figures = spread([run[unit] if run['reached'] else math.inf for run in runs])
    count = f'{sum(run["reached"] for run in runs)}/{len(runs)}'
    cap = _rounded(max(run[unit] for run in runs))
    if figures.median == math.inf:
        return f'not by {cap} ({count})'
    worst = f'>{cap}' if figures.worst == math.inf else _rounded(figures.worst)
    return f'**{_rounded(figures.median)}** ({count}, {worst})'


def _cpu_seconds(task: str, runs: list[dict]) -> str:
    seconds = statistics.median(run['cpu_seconds'] for run in runs)
    reached = 2 * sum(run['reached'] for run in runs) > len(runs)
    return ('' if reached else '>') + _rounded(seconds)


def _microseconds(task: str, runs: list[dict]) -> str:
    return _rounded(1e6 * statistics.median(run['answer_seconds'] for run in runs))


def _rounded(value: float) -> str:
    return f'{float(f"{value:.3g}"):,.7g}' if value >= 100 else f'{float(f"{value:.2g}"):g}'


def plot_chase(results: Results, path: Path) -> None:
    """Draw each algorithm's median curve on the plain chase, over the range of its seeds."""
    figure = Figure((8, 3.8), layout='constrained')
    axes = figure.subplots()
    for algorithm, color in zip(PLAN, _COLORS):
        if runs := results.get(('chase', algorithm)):
            steps, curves = _curves(runs)
            label, width = PLAN[algorithm]['title'].strip('`'), 2.6 if color == _COLORS[0] else 1.4
            axes.plot(steps, np.median(curves, 0), color=color, label=label, linewidth=width)
            axes.fill_between(steps, curves.min(0), curves.max(0), color=color, alpha=0.1, lw=0)
    for level, name in ((_RANDOM_STEPS, 'random'), (GREEDY_CHASER_STEPS, 'greedy chaser')):
        axes.axhline(level, color='black', linestyle=':', linewidth=0.8)
        axes.text(0.005, level * 0.96, name, va='top', transform=axes.get_yaxis_transform())
    axes.set(xscale='log', yscale='log', ylim=(10, 550), title='The ball chase')
    axes.set(xlabel='training steps', ylabel='steps an episode, frozen policy')
    axes.set_yticks([10, 20, 50, 100, 200, 500], ['10', '20', '50', '100', '200', '500'])
    axes.xaxis.set_major_formatter('{x:,.0f}')
    axes.spines[['top', 'right']].set_visible(False)
    figure.legend(loc='outside right center', frameon=False)
    figure.savefig(path, dpi=100)


def _curves(runs: list[dict]) -> tuple[list[int], np.ndarray]:
    """Put the seeds on one grid; one that has met the goal keeps its last value."""
    steps = [point['steps'] for point in max(runs, key=lambda run: run['steps'])['curve']]
    curves = [
        np.interp(steps, *zip(*((point['steps'], point['mean_steps']) for point in run['curve'])))
        for run in runs
    ]
    return steps, np.array(curves)
