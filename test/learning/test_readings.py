"""Every learner takes readings, if need be as bins."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clrl_ros import Schema, Transition, load_learner, make_learner
from clrl_ros.errors import InputError
from clrl_ros.learning.algorithms import ALGORITHMS
from clrl_ros.learning.binned import BINS, choose_edges

SCHEMA = Schema(['lit'], ['near', 'far', 'search'], readings=['ball.range', 'noise'])
each_learner = pytest.mark.parametrize('algorithm', ALGORITHMS)


def seen(distance):
    return SCHEMA.encode([], {'ball.range': distance, 'noise': 0.0})


def teach(learner, steps, seed=0):
    """The right action tells whether the ball is within 1 m, beyond it, or not seen."""
    rng = np.random.default_rng(seed)
    for _ in range(steps):
        distance = rng.choice([rng.uniform(0, 2), np.inf, np.nan], p=[0.7, 0.15, 0.15])
        best = 2 if np.isnan(distance) else int(distance > 1)
        action = learner.act(seen(distance))
        learner.learn(
            Transition(seen(distance), action, float(action == best), seen(distance), True)
        )
    return learner


@each_learner
def test_a_threshold_is_found_and_no_value_is_a_state_of_its_own(algorithm):
    learner = teach(make_learner(algorithm, SCHEMA), 1500)
    distances = [0.2, 0.6, 1.5, np.inf, np.nan]
    assert [learner.act(seen(x), explore=False) for x in distances] == [0, 0, 1, 1, 2]
    assert list(learner.relevance(seen(1))) == ['lit', 'ball', 'noise']
    conditions = {condition for rule in learner.rules() for condition in rule.conditions}
    assert any(condition.startswith('ball.range<') for condition in conditions)


@each_learner
@pytest.mark.parametrize('steps', [50, 300])
def test_a_saved_learner_goes_on_as_the_original(algorithm, steps, tmp_path):
    learner = teach(make_learner(algorithm, SCHEMA), steps)
    learner.save(tmp_path / 'learner')
    loaded = teach(load_learner(tmp_path / 'learner'), 300, seed=1)
    teach(learner, 300, seed=1)
    np.testing.assert_equal(loaded.snapshot().arrays, learner.snapshot().arrays)


@each_learner
def test_an_array_without_its_readings_is_refused(algorithm):
    with pytest.raises(InputError, match='then its 2 readings'):
        make_learner(algorithm, SCHEMA).act([True])


@given(st.lists(st.integers(-100, 100).map(float) | st.sampled_from([np.inf, np.nan]), min_size=1))
def test_edges_rise_whatever_was_seen(values):
    edges = choose_edges(np.array(values + values[:1] * 200))
    assert len(edges) == BINS - 1
    assert (np.diff(edges) > 0).all()
