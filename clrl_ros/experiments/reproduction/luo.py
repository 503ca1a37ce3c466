"""The results of Luo, Bell and McCollum, beside ours."""

from collections.abc import Sequence
from statistics import fmean

from clrl_ros.experiments.cells import Job
from clrl_ros.experiments.evaluation import EVALUATION_SEEDS
from clrl_ros.experiments.reproduction.focus import discovered
from clrl_ros.experiments.reproduction.output import Output, last_test, tested
from clrl_ros.experiments.reproduction.plan import ENCODINGS, Results
from clrl_ros.experiments.spread import spread
from clrl_ros.experiments.tasks import make_world
from clrl_ros.runs.report import charts

_TARGETS = {'stage=1': 'ball1', 'stage=2': 'ball2', 'stage=3': 'ball3'}
_TICKS = [10, 20, 50, 100, 200, 500]
_PAPERS_TABLE_1 = [(0.548, 0.317, 0.291), (0.323, 0.672, 0.307), (0.358, 0.325, 0.886)]


def add_results(results: Results, output: Output) -> None:
    """Table 1 and Figures 2 and 3 for each encoding, and how well each policy ends up."""
    world = make_world('chase', EVALUATION_SEEDS)
    references = {name: world.evaluate(p)['mean_steps'] for name, p in world.references().items()}
    output.heading('Luo, Bell and McCollum: the ball chase')
    _add_table_1(results, output)
    for number, rival, title in (
        (2, 'after discovery', 'Learning from all features, and afresh from those discovered'),
        (3, 'online discovery', 'Plain Q-learning against control by the most relevant thread'),
    ):
        with charts.panels(len(ENCODINGS)) as (figure, panels):
            for axes, encoding in zip(panels, ENCODINGS):
                names = ('all features', rival, 'fitted_cl')
                charts.bands(axes, {n: tested(results[encoding, n], 'mean_steps') for n in names})
                for (name, steps), dashes in zip(references.items(), ('--', ':')):
                    axes.axhline(steps, color='black', linestyle=dashes, linewidth=1, label=name)
                axes.set(title=encoding, xlabel='training steps', yscale='log', ylim=(10, 600))
                axes.set_yticks(_TICKS, list(map(str, _TICKS)))
            panels[0].set_ylabel('steps an episode, frozen')
            charts.legend(figure, panels[0])
            output.figure(f'luo_figure{number}', f'Figure {number}. {title}.', figure)
    _add_final_policies(results, output)


def _add_table_1(results: Results, output: Output) -> None:
    rows = [['absolute', 'paper', *map(_joined, _PAPERS_TABLE_1), '']]
    for encoding in ENCODINGS:
        for name in ('all features', 'online discovery', 'fitted_cl'):
            jobs = results[encoding, name]
            degrees = [_joined(_mean_degrees(jobs, stage)) for stage in _TARGETS]
            right = sum(discovered(job) == _TARGETS for job in jobs)
            rows.append([encoding, name, *degrees, f'{right} of {len(jobs)}'])
    title = 'Table 1. Mean relevance degree of balls 1 / 2 / 3'
    output.table('luo_table1', title, ['Encoding', 'Learner', *_TARGETS, 'Targets first'], rows)


def _mean_degrees(jobs: Sequence[Job], stage: str) -> list[float]:
    tables = [job.result['relevance'].get(stage, {}) for job in jobs if job.result]
    return [fmean(degrees.get(ball, 0) for degrees in tables) for ball in _TARGETS.values()]


def _joined(degrees: Sequence[float]) -> str:
    return ' / '.join(f'{degree:.2f}' for degree in degrees)


def _add_final_policies(results: Results, output: Output) -> None:
    rows = []
    for encoding in ENCODINGS:
        for name in (name for experiment, name in results if experiment == encoding):
            tests = list(map(last_test, results[encoding, name]))
            steps = spread([test['mean_steps'] for test in tests])
            trained = f'{tests[0]["steps"]:,}'
            rows.append([encoding, name, trained, f'{steps.median:.1f}', f'{steps.worst:.1f}'])
    header = ['Encoding', 'Learner', 'Steps trained', 'Median', 'Worst seed']
    output.table('chase_policies', 'Steps an episode of the final, frozen policy', header, rows)
