"""What each mechanism of fitted_cl buys: `python -m benchmarks.ablations`.

With no names given, it also writes the table into docs/ablations.md.
"""

import argparse
import sys
from collections import deque
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

import joblib
import numpy as np

from benchmarks.scorecard import page
from benchmarks.scorecard.rows import ROWS, Row
from clrl_ros import make_learner
from clrl_ros.experiments.evaluation import EVALUATION_SEEDS
from clrl_ros.experiments.training import interact
from clrl_ros.learning.experience.memory import Memory
from clrl_ros.learning.fitted.smooth.values import _optimism
from clrl_ros.learning.fitted.views.recurring import Recurrence

FIRST_SEED = 7001


def variant(row: str, words: str, **settings) -> Row:
    base = ROWS[row]
    return replace(base, title=f'{base.title}, {words}', settings=base.settings | settings)


TASKS = {
    **{
        name: (ROWS[name], steps, episodes)
        for name, steps, episodes in [
            ('rover', 1_200, 40), ('go2', 800, 3), ('hexapod', 300, 1), ('cart_pole', 800, 4),
            ('acrobot', 1_500, 8), ('mountain_car', 1_400, 8), ('lunar_lander', 4_000, 4),
            ('chase', 2_000, 50), ('chase_distractors', 3_000, 50), ('chase_opaque', 5_000, 50),
            ('chase_offset', 2_000, 50), ('chase_absolute', 3_000, 50), ('chase_late', 3_000, 50),
            ('chase_later', 4_000, 50), ('chase_flipped', 3_000, 50), ('cue', 400, 100),
            ('taxi', 3_000, 50), ('tic_tac_toe', 1_200, 1), ('multiplexer', 10_000, 500),
            ('empty_room', 1_500, 10),
        ]
    },
    'rover_goal': (Row('`rover_goal`', 'rover_goal', ROWS['rover'].goal, 0, 0), 600, 20),
    'cart_pole_later': (ROWS['cart_pole'], 3_000, 4),
    'flickering': (variant('chase', '10% flipped', flip=0.1), 4_000, 50),
    'cart_pole_bins': (variant('cart_pole', 'bins', bins=12), 1_500, 4),
    'acrobot_bins': (variant('acrobot', 'bins', bins=12), 6_000, 5),
}  # fmt: skip
"""Each with its steps of training, and the episodes of its test."""

ABLATIONS = {
    'memory': ('rover chase_late cue', {'fitted.refit.find_memory': lambda *_: Memory()}),
    'steadying': ('chase_flipped flickering', {'experience.memory._flickering': lambda _: ()}),
    'champion': (
        'cart_pole_later cart_pole_bins empty_room',
        {'fitted.trials.SHARE': 0, 'fitted.trials.SHARE_IF_MOOT': 0},
    ),
    'smooth: logarithms': (
        'rover rover_goal',
        {'fitted.smooth.coordinates._changes_in_proportion': lambda *_: False},
    ),
    'smooth: stretched kernels': ('rover acrobot', {'fitted.smooth.basis.LEAST_WEIGHT': 100}),
    'smooth: traces': ('lunar_lander mountain_car', {'fitted.smooth.values.SPAN': 1e9}),
    'smooth: blending': ('rover acrobot', {'fitted.smooth.values.BLEND': 0}),
    'smooth: optimism': (
        'go2 mountain_car',
        {
            'fitted.smooth.worth.REWARD_OPTIMISM': (-1, 0),
            'fitted.smooth.values._optimism': lambda *given: _optimism(*given) * [1, 0],
        },
    ),
    'smooth: fading optimism': ('go2 hexapod', {'fitted.smooth.exploration.FADING': 0}),
    'smooth: caution': (
        'cart_pole go2',
        {'fitted.smooth.worth.KernelRegression._after_the_worst_step': lambda _, usual: usual},
    ),
    'smooth: lower discount': ('rover go2', {'fitted.smooth.refit.MYOPIA': 0}),
    'smooth: momentum': ('go2 rover', {'fitted.smooth.momentum.MAX_MOMENTUM': 0}),
    'smooth: imagined steps': ('lunar_lander cart_pole', {'fitted.smooth.refit.PRECISE': 0}),
    'smooth: weights': ('lunar_lander acrobot', {'fitted.smooth.worth.WARINESS': 0}),
    'views: causes': (
        'chase chase_distractors',
        {'fitted.views.causes.Hindsight.causes': lambda _: ()},
    ),
    'views: inferred context': (
        'chase_opaque taxi',
        {'fitted.views.structure.infer_context': lambda _: []},
    ),
    'views: sharing by role': (
        'chase chase_distractors',
        {'fitted.views.lexicon.Lexicon.focus': property(lambda _: {}, lambda *_: None)},
    ),
    'views: signs and comparisons': (
        'chase_offset chase_absolute',
        {
            'fitted.views.variables._coarse': lambda *_: (),
            'fitted.views.variables._comparisons': lambda _: (),
        },
    ),
    'views: trends': ('acrobot_bins cart_pole_bins', {'fitted.views.structure.MAX_TRENDS': 0}),
    'views: count model': ('chase_late chase_later', {'fitted.views.structure.MAX_AHEAD': 0}),
    'views: exact tables': (
        'taxi tic_tac_toe',
        {'fitted.views.structure.find_state': lambda _: Recurrence([])},
    ),
    'views: growth': ('multiplexer chase_opaque', {'fitted.views.refit.GROW_EVERY': np.inf}),
    'views: pruning': (
        'multiplexer chase_opaque',
        {'fitted.views.regression.Regression.needless': lambda *_: []},
    ),
    'views: caution': ('tic_tac_toe taxi', {'fitted.views.regression.CAUTION': 0}),
    'views: fading of old steps': ('chase cart_pole_bins', {'fitted.views.refit.OLDEST': 1}),
    'views: novelty': (
        'taxi empty_room',
        {'fitted.views.novelty.Novelty.at': lambda self, _: np.zeros(self.legal.shape[1])},
    ),
    'views: random actions': (
        'chase chase_late multiplexer',
        {'fitted.views.exploration.ViewExplorer.randomness': lambda *_: 0},
    ),
}
"""The tasks of each, and what takes it out, by its name in `clrl_ros.learning`."""


def score(task: str, without: str, seed: int) -> float:
    row, steps, episodes = TASKS[task]
    with ExitStack() as stack:
        for name, value in ABLATIONS[without][1].items() if without else ():
            stack.enter_context(patch(f'clrl_ros.learning.{name}', value, create='focus' in name))
        world = row.make(seed)
        learner = make_learner('fitted_cl', world.schema, seed)
        deque(islice(interact(learner, world), steps), 0)
        assert not learner.problem, learner.problem
        test = row.make(EVALUATION_SEEDS + seed)
        return row.goal.measure(test, learner.policy(), episodes)[row.goal.figure]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('names', nargs='*', help=', '.join(ABLATIONS))
    parser.add_argument('--seeds', type=int, default=5)
    parser.add_argument('--jobs', type=int, default=joblib.cpu_count())
    args = parser.parse_args()
    found, lines = {}, []
    for name in args.names or ABLATIONS:
        for task in ABLATIONS[name][0].split():
            row, steps, _ = TASKS[task]
            for without in {'', name} - {other for own, other in found if own == task}:
                runs = (
                    joblib.delayed(score)(task, without, FIRST_SEED + n) for n in range(args.seeds)
                )
                scores = joblib.Parallel(args.jobs)(runs)
                worst = max(scores, key=row.goal.shortfall)
                found[task, without] = f'{median(scores):.3g} ({worst:.3g})'
            figure = f'`{row.goal.figure}` at {steps:,}'
            lines.append([name, row.title, figure, found[task, ''], found[task, name]])
            print(*lines[-1], sep=' | ', file=sys.stderr, flush=True)
    table = page.markdown(['Mechanism', 'Task', 'Figure', 'With', 'Without'], lines)
    print(table)
    if not args.names:
        page.fill(
            Path(__file__).resolve().parents[1] / 'docs' / 'ablations.md', {'ablations': table}
        )


if __name__ == '__main__':
    main()
