from itertools import islice

import numpy as np
import pytest

from clrl_ros import Schema, Transition, make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact

OLDER = {'elimination': 'creation_error', 'redundancy': 'parents'}


def play_parity(scale=1.0, steps=1500):
    learner = make_learner('cl', Schema(['a=0', 'a=1', 'b=0', 'b=1'], ['even', 'odd']))
    for a, b in np.random.default_rng(0).integers(2, size=(steps, 2)):
        features = np.array([1 - a, a, 1 - b, b], bool)
        action = learner.act(features)
        learner.learn(Transition(features, action, scale * (action == a ^ b), features, True))
    return learner


def test_it_builds_the_conjunction_that_no_single_feature_can_replace():
    explanation = play_parity().explain([0, 1, 1, 0])
    assert (explanation.action, explanation.views[0].conditions) == ('odd', ('a=1', 'b=0'))


def test_the_scale_of_rewards_changes_only_the_scale_of_values():
    small, large = play_parity(2**-10, 300), play_parity(2**10, 300)
    assert small.values([0, 1, 1, 0]) * 2**20 == pytest.approx(large.values([0, 1, 1, 0]))


def test_it_learns_where_no_feature_is_on():
    learner, off = make_learner('cl', Schema(['blocked'], ['turn', 'go'])), np.zeros(1, bool)
    learner.learn(Transition(off, 1, 1.0, off, terminated=True))
    assert learner.values(off).tolist() == [0, 1]


@pytest.mark.parametrize('criteria', [{}, OLDER])
def test_the_views_fill_mu_and_never_pass_it(criteria):
    world = make_world('tic_tac_toe', opponent='random')
    learner = make_learner('cl', world.schema, mu=60, **criteria)
    sizes = [len(learner.contexts[b'']) for _ in islice(interact(learner, world), 1500)]
    assert 55 < max(sizes) <= 60


def test_it_learns_to_beat_the_td_opponent_from_a_free_opening():
    world = make_world('tic_tac_toe', opponent_seed=1, random_opening=False)
    learner = make_learner('cl', world.schema)
    for _ in islice(interact(learner, world), 8000):
        pass
    assert world.evaluate(learner.policy())['won'] == 1
