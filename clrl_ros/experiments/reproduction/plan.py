"""The runs behind both papers' results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from clrl_ros.experiments.cells import Cell, Function, Job
from clrl_ros.experiments.reproduction.focus import discovered, run_focused_trial
from clrl_ros.experiments.trial import run_trial

ENCODINGS = ('bearing', 'offset', 'absolute')
PAPERS_Q = {'alpha': 0.05, 'alpha_decay': 0, 'gamma': 0.9, 'epsilon': 0.25}
OLDER_CRITERIA = {'elimination': 'creation_error', 'redundancy': 'parents'}
CL_FOR_THE_CHASE = {'confidence': 'harmonic', 'beta': 0.998, 'gamma': 0.7, 'error_unit': 100}

Results = dict[tuple[str, str], list[Job]]
"""The jobs of each seed, by the experiment and the name of the learner in it."""


@dataclass(frozen=True)
class Scale:
    """How many seeds, what share of each run's full length, and how many episodes a test."""

    seeds: int
    share: float
    test_episodes: int

    def cells(
        self, experiment: str, algorithm: str, budget: int, **settings: Any
    ) -> list[dict[str, Any]]:
        """A cell for each seed. The experiment is `tic_tac_toe` or an encoding of the chase."""
        length = max(1, round(budget * self.share))
        if experiment == 'tic_tac_toe':
            task: dict[str, Any] = {'task': experiment}
            schedule = {'budget': length, 'first': 50, 'growth': 1.3, 'unit': 'episodes'}
        else:
            task = {'task': 'chase', 'task_settings': {'encoding': experiment}}
            schedule = {'budget': length, 'first': length // 20, 'growth': 1.55}
            schedule['episodes'] = self.test_episodes
        common = {**task, 'algorithm': algorithm, 'settings': settings, 'schedule': schedule}
        return [{**common, 'seed': seed} for seed in range(100, 100 + self.seeds)]


FULL, QUICK = Scale(10, 1.0, 20), Scale(2, 0.1, 5)


def first_round(scale: Scale) -> dict[tuple[str, str], list[dict[str, Any]]]:
    """Every run that does not depend on another."""
    learners: list[tuple[str, str, str, int, dict[str, Any]]] = [
        ('tic_tac_toe', 'CL', 'cl', 30_000, {}),
        ('tic_tac_toe', 'CL, older criteria', 'cl', 30_000, OLDER_CRITERIA),
        ('tic_tac_toe', 'Q-learning', 'q', 30_000, PAPERS_Q),
        ('tic_tac_toe', 'fitted_cl', 'fitted_cl', 1_000, {}),
        ('bearing', 'CL as published', 'cl', 50_000, {'use_context': False}),
        ('bearing', 'CL with context', 'cl', 50_000, {}),
        ('bearing', 'CL with context, tuned', 'cl', 50_000, CL_FOR_THE_CHASE),
    ]
    for encoding in ENCODINGS:
        steps = 100_000 if encoding == 'bearing' else 60_000
        learners += [
            (encoding, 'all features', 'biased_q', steps, {'control': False}),
            (encoding, 'online discovery', 'biased_q', steps, {}),
            (encoding, 'fitted_cl', 'fitted_cl', 5_000, {}),
        ]
    return {
        (experiment, name): scale.cells(experiment, algorithm, budget, **settings)
        for experiment, name, algorithm, budget, settings in learners
    }


def second_round(scale: Scale, results: Results) -> dict[tuple[str, str], list[dict[str, Any]]]:
    """Learn afresh from just the groups that the run of the same seed found most relevant."""
    return {
        (encoding, 'after discovery'): [
            {**cell, 'focus': discovered(job)}
            for cell, job in zip(
                scale.cells(encoding, 'q', 30_000, alpha=0.02, alpha_decay=0),
                results[encoding, 'online discovery'],
            )
        ]
        for encoding in ENCODINGS
    }


def run_experiments(scale: Scale, run: Callable[[Function, Sequence[Cell]], list[Job]]) -> Results:
    """Run both rounds, each as one batch of cells."""

    def run_round(function: Function, cells: dict[tuple[str, str], list[Any]]) -> Results:
        jobs = iter(run(function, [cell for seeds in cells.values() for cell in seeds]))
        return {key: [next(jobs) for _ in seeds] for key, seeds in cells.items()}

    results = run_round(run_trial, first_round(scale))
    return results | run_round(run_focused_trial, second_round(scale, results))
