"""Actions of many parts, on a walker that senses only bits."""

from itertools import product

import numpy as np
import pytest

from clrl_ros import Schema, Transition, load_learner, make_learner
from clrl_ros.learning.experience.windows import Situation
from clrl_ros.learning.fitted import refit
from clrl_ros.learning.fitted.smooth.estimate import SmoothEstimate

SWINGS = np.array(list(product([False, True], repeat=5)))
ACTIONS = [','.join(f'leg{n}={int(on)}' for n, on in enumerate(row)) for row in SWINGS]
FRONT = [f'leg{n}.front' for n in range(5)]


def progress(front, action):
    """The share of the standing legs that push from the front. Fewer than two cannot stand."""
    standing = ~SWINGS[action]
    return front[:5][standing].mean() if standing.sum() > 1 else -1.0


def walk(learner, steps, noise=0.01):
    rng = np.random.default_rng(learner.steps)
    front = np.zeros(len(learner.schema.features), bool)
    for _ in range(steps):
        action, after = learner.act(front), front.copy()
        after[:5] = SWINGS[action]
        reward = progress(front, action) + noise * rng.normal()
        learner.learn(Transition(front, action, reward, after))
        front = after
    return learner


def speed(learner):
    front, made = np.zeros(5, bool), []
    for _ in range(12):
        action = learner.act(front, explore=False)
        made.append(progress(front, action))
        front = SWINGS[action]
    return np.mean(made[4:])


def walker(features=FRONT, actions=ACTIONS):
    return make_learner('fitted_cl', Schema(features, actions))


@pytest.mark.parametrize(
    ('features', 'actions', 'noise', 'is_smooth'),
    [
        (FRONT, ACTIONS, 0.01, True),
        (FRONT, ACTIONS, 0.0, False),
        (FRONT, [f'pose{n}' for n in range(32)], 0.01, False),
        (FRONT + [f'other{n}' for n in range(40)], ACTIONS, 0.01, False),
    ],
)
def test_bits_get_smooth_values_only_if_they_are_few_and_rewards_and_actions_many(
    features, actions, noise, is_smooth
):
    learner = walk(walker(features, actions), 31, noise)
    assert isinstance(learner.state.latest, SmoothEstimate) == is_smooth


def test_what_has_just_been_tried_is_less_worth_trying_even_after_a_restart(tmp_path):
    learner, front = walk(walker(), 31), np.ones(5, bool)
    here = Situation(front, [])
    before = learner.state.explorer.scores(here, None, 31)
    learner.learn(Transition(front, 3, 1.0, SWINGS[3]))
    learner.save(tmp_path / 'walker')
    after = load_learner(tmp_path / 'walker').state.explorer.scores(here, None, 32)
    assert np.flatnonzero(after != before).tolist() == [3]
    assert after[3] < before[3]


@pytest.mark.learning
def test_the_best_gait_is_found_in_a_quarter_of_the_steps_that_trying_everything_takes():
    assert speed(walk(walker(), 32 * 32 // 4)) == 1


@pytest.mark.learning
def test_a_gait_learned_in_tables_outlasts_the_change_to_smooth_values(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(refit, 'has_quantities', lambda *_: False)
        learner = walk(walker(), 400)
    learned = speed(learner)
    walk(learner, learner.state.refit_due - learner.steps)
    assert isinstance(learner.state.latest, SmoothEstimate)
    assert speed(learner) >= learned > 0.6
