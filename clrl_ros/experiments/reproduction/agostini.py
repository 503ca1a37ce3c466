"""The results of Agostini and Celaya, beside ours."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from clrl_ros.experiments.cells import Job
from clrl_ros.experiments.reproduction import boards
from clrl_ros.experiments.reproduction.output import Output, last_test, tested
from clrl_ros.experiments.reproduction.plan import Results
from clrl_ros.experiments.tasks import make_world
from clrl_ros.learning.algorithms import load_learner
from clrl_ros.protocol.transition import Floats
from clrl_ros.runs.report import charts
from clrl_ros.runs.report.record import find_records
from clrl_ros.runs.run_folder import CHECKPOINT

_PAPERS_TABLE_1 = {'CL': '100 / 0 / 0', 'Q-learning': '85 / 15 / 0'}
_PAPERS_VIEWS = {1: 27, 2: 90, 3: 131, 4: 138, 5: 79, 6: 23, 7: 9, 8: 3, 9: 0}
_WINDOW = 20
_ENDINGS = ('won', 'drawn', 'lost')


def add_results(results: Results, output: Output) -> None:
    """Figures 2 to 5, Table 1 and the number of views by order."""
    jobs = {name: seeds for (task, name), seeds in results.items() if task == 'tic_tac_toe'}
    world: Any = make_world('tic_tac_toe')
    best = world.evaluate(world.references()['best_response'])
    output.heading('Agostini and Celaya: tic-tac-toe')
    for number, rival, title in (
        (2, 'CL, older criteria', 'The utility index against the creation error'),
        (3, 'Q-learning', 'CL against Q-learning'),
    ):
        compared = {name: jobs[name] for name in ('CL', rival, 'fitted_cl')}
        with charts.panels(2) as (figure, panels):
            _draw_rewards(panels, compared, best['mean_return'])
            charts.legend(figure, panels[0])
            output.figure(f'agostini_figure{number}', f'Figure {number}. {title}.', figure)
    _add_table_1(jobs, best, output)
    learners = [_learner(job) for job in jobs['CL']]
    _add_views_by_order(learners, [_learner(job) for job in jobs['Q-learning']], output)
    caption = 'Figure 4. The views of two marks that won most often, with q, e and i of each move.'
    output.figure('agostini_figure4', caption, boards.order_two_views(learners[0]))
    caption = 'Figure 5. Two matches. The winning view is grey, and the chosen move is red.'
    output.figure('agostini_figure5', caption, boards.matches(learners[0], world))


def _learner(job: Job) -> Any:
    return load_learner(job.folder / CHECKPOINT)


def _draw_rewards(panels: Sequence[Axes], jobs: dict[str, list[Job]], ceiling: float) -> None:
    records = {name: find_records(job.folder for job in seeds) for name, seeds in jobs.items()}
    training: dict[str, list[charts.Curve]] = {
        name: [(run.episodes[:, 1], _smoothed(run.episodes[:, 3])) for run in runs]
        for name, runs in records.items()
    }
    frozen = {name: tested(seeds, 'mean_return', 'episodes') for name, seeds in jobs.items()}
    for axes, title, series in zip(panels, ('In training', 'Frozen, exact'), (training, frozen)):
        charts.bands(axes, series)
        axes.axhline(ceiling, color='black', linestyle=':', label='best response')
        axes.set(title=title, xlabel='matches', ylim=(-100, 105))
    panels[0].set_ylabel('reward of a match')


def _smoothed(rewards: Floats) -> Floats:
    """The mean of the latest matches, after each match."""
    sums = np.convolve(rewards, np.ones(_WINDOW))[: len(rewards)]
    return sums / np.minimum(_WINDOW, np.arange(1, len(rewards) + 1))


def _add_table_1(jobs: dict[str, list[Job]], best: dict[str, float], output: Output) -> None:
    rows = []
    finals = {name: list(map(last_test, seeds)) for name, seeds in jobs.items()}
    for name, tests in {**finals, 'best response': [best]}.items():
        ours = ' / '.join(f'{100 * fmean(test[end] for test in tests):.0f}' for end in _ENDINGS)
        worst = f'{100 * min(test["won"] for test in tests):.0f}'
        trained = f'{tests[0].get("episodes", 0):,}'
        rows.append([name, trained, _PAPERS_TABLE_1.get(name, ''), ours, worst])
    title = 'Table 1. Won / drawn / lost of 100 matches with a random first move'
    header = ['Player', 'Matches trained', 'Paper', 'Ours, mean', 'Won, worst seed']
    output.table('agostini_table1', title, header, rows)


def _add_views_by_order(learners: Sequence[Any], tabular: Sequence[Any], output: Output) -> None:
    sets = [learner.contexts[b''] for learner in learners]
    orders = [[len(views.members(slot)) for slot in views.alive.nonzero()[0]] for views in sets]
    figures: dict[str, tuple[object, list[Any]]] = {
        f'Views of order {order}': (count, [seed.count(order) for seed in orders])
        for order, count in _PAPERS_VIEWS.items()
    }
    figures['All views'] = 500, list(map(len, orders))
    figures['Mean order'] = 3.5, list(map(fmean, orders))
    figures["Q-learning's states"] = 'about 6,000', [len(learner.table) for learner in tabular]
    rows = [
        [name, paper, f'{fmean(ours):.1f}', f'{min(ours):.3g} to {max(ours):.3g}']
        for name, (paper, ours) in figures.items()
    ]
    output.table('agostini_views', 'Views by order', ['', 'Paper', 'Ours, mean', 'Range'], rows)
