"""What a sweep found, over the seeds of each task and algorithm."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from clrl_ros.experiments.cells import Job
from clrl_ros.experiments.spread import spread
from clrl_ros.runs.run_folder import label

_LOWER_IS_BETTER = {'cpu_seconds', 'falls', 'lost', 'regret', 'seconds'}


class Row(NamedTuple):
    """One figure over seeds. None stands for a goal that was not reached within the budget."""

    task: str
    algorithm: str
    figure: str
    seeds: int
    median: float | None
    low: float | None
    high: float | None
    worst: float | None
    worst_seed: int


def summarise(jobs: Sequence[Job]) -> list[Row]:
    """The experience needed for the goal, if any, the last test's figures, and the CPU time."""
    groups: dict[tuple[str, str], dict[int, dict[str, float]]] = {}
    for job in jobs:
        if job.result is not None:
            cell = job.cell
            task = label(cell['task'], cell['task_settings'])
            algorithm = label(cell['algorithm'], cell['settings'])
            groups.setdefault((task, algorithm), {})[cell['seed']] = _figures(job)
    rows = []
    for names, by_seed in groups.items():
        seeds, results = list(by_seed), list(by_seed.values())
        for figure in results[0]:
            values = [figures[figure] for figures in results]
            *found, worst = spread(values, _lower_is_better(figure, results))
            finite = [value if math.isfinite(value) else None for value in found]
            rows.append(Row._make([*names, figure, len(seeds), *finite, seeds[worst]]))
    return rows


def _figures(job: Job) -> dict[str, float]:
    result: Any = job.result
    figures = {k: v for k, v in result['curve'][-1].items() if k not in ('steps', 'episodes')}
    if job.cell['goal']:
        unit = job.cell['schedule']['unit']
        figures = {f'{unit}_to_goal': result[unit] if result['reached'] else math.inf, **figures}
    return {**figures, 'cpu_seconds': result['cpu_seconds']}


def _lower_is_better(figure: str, results: list[dict[str, float]]) -> bool:
    """Long episodes are bad, unless it is they that earn the higher return."""
    if figure != 'mean_steps':
        return figure in _LOWER_IS_BETTER or figure.endswith('_to_goal')
    by_length = sorted(results, key=lambda figures: figures['mean_steps'])
    return by_length[-1]['mean_return'] <= by_length[0]['mean_return']
