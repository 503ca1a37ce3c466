"""Each equation of Luo, Bell and McCollum against values worked out by hand, then the learner."""

from itertools import islice

import numpy as np
import pytest
from numpy import array
from pytest import approx

from clrl_ros import Schema, Transition, make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.learning.papers import biased_q
from clrl_ros.learning.papers.q import bellman_update

TWO_SENSORS = Schema(['a=0', 'a=1', 'b=0', 'b=1'], ['zero', 'one'])


def play(right, steps, **settings):
    learner = make_learner('biased_q', TWO_SENSORS, **settings)
    for a, b in np.random.default_rng(0).integers(2, size=(steps, 2)):
        features = array([1 - a, a, 1 - b, b], bool)
        action = learner.act(features)
        learner.learn(Transition(features, action, action == right(a, b), features, True))
    return learner


def test_1_a_policy_shares_its_ties():
    assert biased_q.greedy_policies(array([[1, 3, 2], [4, 0, 4]])).tolist() == [
        [0, 1, 0],
        [0.5, 0, 0.5],
    ]


def test_2_a_group_is_relevant_above_omega():
    assert [biased_q.is_relevant(degree, 0.2) for degree in (0.2, 0.21)] == [False, True]


def test_3_the_bellman_update():
    assert bellman_update(array([2.0]), 1 + 0.5 * 6, 0.1) == approx([2.2])


def test_4_the_match_trace():
    biased = array([[0, 1, 0], [1, 0, 0], [0.5, 0.5, 0]])
    assert biased_q.match_trace(array([0, 1, 0]), biased).tolist() == [1, 0, 0.5]


def test_5_the_contribution_sums_traces_and_fades_in_a_full_window():
    assert biased_q.contribution(array([3, 2]), array([1, 0]), 3, window=4).tolist() == [4, 2]
    assert biased_q.contribution(array([4, 2]), array([1, 0]), 4, window=4).tolist() == [4, 1.5]


def test_6_the_relevance_degree():
    assert biased_q.relevance_degree(array([6, 2]), 8).tolist() == [0.75, 0.25]


def test_each_thread_bootstraps_from_its_own_values():
    learner = make_learner('biased_q', TWO_SENSORS, alpha=0.5, gamma=0.5)
    start, goal, half_new = map(
        TWO_SENSORS.encode, (['a=0', 'b=0'], ['a=1', 'b=1'], ['a=1', 'b=0'])
    )
    learner.learn(Transition(goal, 0, 8, goal, terminated=True))
    learner.learn(Transition(start, 1, 0, half_new))
    assert learner.table.q[learner.table.find(start), 1].tolist() == [0, 1, 0]


@pytest.mark.parametrize(('control', 'conditions'), [(True, ('b=1',)), (False, ('a=0', 'b=1'))])
def test_the_relevant_thread_acts_unless_control_is_off(control, conditions):
    learner = play(lambda a, b: b, 300, control=control)
    assert learner.explain([1, 0, 0, 1]).views[0].conditions == conditions
    assert learner.relevance([1, 0, 0, 1]) == approx({'a': 0.5, 'b': 1}, abs=0.15)


def test_a_task_that_needs_two_groups_is_learned_in_the_end():
    learner = play(lambda a, b: a ^ b, 1200)
    situations = [[1, 0, 1, 0], [1, 0, 0, 1], [0, 1, 1, 0], [0, 1, 0, 1]]
    assert [learner.act(features, explore=False) for features in situations] == [0, 1, 1, 0]


def test_policies_are_compared_over_the_legal_actions():
    schema = Schema(['a=0', 'b=0', 'b=1'], ['barred', 'poor', 'fair'])
    learner = make_learner('biased_q', schema, gamma=0, alpha=1)
    free, guarded = schema.encode(['a=0', 'b=0']), schema.encode(['a=0', 'b=1'])
    for _ in range(100):
        learner.learn(Transition(free, 0, 9, guarded, next_legal=array([0, 1, 1], bool)))
        learner.learn(Transition(guarded, 2, 1, free))
    assert learner.relevance(guarded)['a'] == 1


@pytest.mark.learning
def test_it_learns_the_chase_and_ranks_each_target_first():
    world = make_world('chase', 1)
    learner = make_learner('biased_q', world.schema, 1)
    for _ in islice(interact(learner, world), 40_000):
        pass
    firsts = {stage: max(row, key=row.get) for stage, row in learner.relevance_table().items()}
    assert firsts == {'stage=1': 'ball1', 'stage=2': 'ball2', 'stage=3': 'ball3'}
    assert make_world('chase', 9).evaluate(learner.policy(), 100)['mean_steps'] < 16
