"""The cells of the comparison, from `settings.yaml`."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.peers.goals import TASKS

PLAN = yaml.safe_load(Path(__file__).with_name('settings.yaml').read_bytes())
FIRST_SEED = 1001
TUNING_SEED = 100


def comparison(task: str, algorithm: str, seeds: int | None) -> list[dict]:
    """Return a cell for each seed, with the settings that won the tuning."""
    entry = PLAN[algorithm]['tasks'][task]
    chosen = entry.get('candidates') or PLAN[algorithm]['tasks']['chase'].get('candidates', [{}])
    numbers = range(FIRST_SEED, FIRST_SEED + (seeds or entry['seeds']))
    return [_cell(task, algorithm, chosen[0], entry['cap'], seed) for seed in numbers]


def tuning(task: str, algorithm: str) -> Iterator[dict]:
    """Yield a cell for each candidate."""
    entry = PLAN[algorithm]['tasks'][task]
    for candidate in entry.get('candidates', []):
        yield _cell(task, algorithm, candidate, candidate.get('cap', entry['cap']), TUNING_SEED)


def _cell(name: str, algorithm: str, candidate: dict, cap: int, seed: int) -> dict:
    task, settings = TASKS[name], PLAN[algorithm].get('base', {}) | candidate
    settings.pop('cap', None)
    return {
        'task': task.world,
        'task_settings': task.settings,
        'algorithm': algorithm,
        'settings': settings,
        'seed': seed,
        'schedule': task.schedule | {'budget': cap},
        'goal': task.goal,
    }
