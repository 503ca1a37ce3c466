"""What every learner promises."""

from itertools import islice

import numpy as np
import pytest

from clrl_ros import Schema, Transition, load_learner, make_learner
from clrl_ros.errors import InputError
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.learning.algorithms import ALGORITHMS

pytestmark = pytest.mark.parametrize('algorithm', ALGORITHMS)
ON = np.ones(1, bool)


def trained(algorithm, steps=600, seed=1):
    world = make_world('chase', seed)
    learner = make_learner(algorithm, world.schema, seed)
    return learner, list(islice(interact(learner, world), steps))


def follow(learner, transitions):
    actions = []
    for transition in transitions:
        actions.append(learner.act(transition.features))
        learner.learn(transition)
    return actions


def assert_same(first, second):
    first, second = first.snapshot(), second.snapshot()
    assert first.header == second.header
    np.testing.assert_equal(first.arrays, second.arrays)


def test_one_seed_gives_one_learner(algorithm):
    assert_same(trained(algorithm)[0], trained(algorithm)[0])


def test_only_legal_actions_are_chosen(algorithm):
    learner, transitions = trained(algorithm)
    rng = np.random.default_rng(0)
    for transition in transitions[:200]:
        legal = rng.random(8) < 0.3
        legal[rng.integers(8)] = True
        assert legal[learner.act(transition.features, legal)]
        assert legal[learner.act(transition.features, legal, explore=False)]


def test_questions_change_nothing(algorithm):
    (asked, transitions), (left_alone, _) = trained(algorithm), trained(algorithm)
    for features in np.random.default_rng(0).random((30, 21)) < 0.4:
        asked.act(features, explore=False)
        asked.values(features)[:] = 99
        asked.relevance(features)
        asked.explain(features)
    asked.rules()
    asked.relevance_table()
    assert_same(asked, left_alone)
    assert follow(asked, transitions) == follow(left_alone, transitions)


def test_saving_and_loading_midway_changes_nothing(algorithm, tmp_path):
    learner, transitions = trained(algorithm, 733)
    learner.save(tmp_path / 'learner')
    loaded = load_learner(tmp_path / 'learner')
    assert follow(loaded, transitions) == follow(learner, transitions)
    assert_same(loaded, learner)


def test_saving_replaces_only_its_own_kind_of_checkpoint_unless_told_to(algorithm, tmp_path):
    learner, notes, foreign = trained(algorithm, 20)[0], tmp_path / 'notes', tmp_path / 'foreign'
    notes.write_text('notes')
    make_learner(algorithm, Schema(['bit'], ['a'])).save(foreign)
    for path in (notes, foreign):
        before = path.read_bytes()
        with pytest.raises(InputError, match='overwrite=True'):
            learner.save(path)
        assert path.read_bytes() == before
        learner.save(path, overwrite=True)
        learner.save(path)
        assert load_learner(path).steps == 20


def test_an_untrained_learner_answers_and_saves(algorithm, tmp_path):
    make_learner(algorithm, Schema(['bit'], ['a', 'b'])).save(tmp_path / 'learner')
    learner = load_learner(tmp_path / 'learner')
    assert learner.explain(ON).action == 'a'
    assert learner.values(~ON).tolist() == [0, 0]
    assert list(learner.relevance(ON)) == ['bit']


def test_an_explanation_adds_up_to_the_value_used(algorithm):
    learner, transitions = trained(algorithm, 2000)
    for transition in transitions[::50]:
        explanation = learner.explain(transition.features)
        action = learner.act(transition.features, explore=False)
        assert explanation.action == learner.schema.actions[action]
        assert explanation.value == pytest.approx(learner.values(transition.features)[action])
        assert sum(view.value for view in explanation.views) == pytest.approx(explanation.value)
        active = learner.schema.active(transition.features)
        for condition in (name for view in explanation.views for name in view.conditions):
            assert (condition.removeprefix('not ') in active) != condition.startswith('not ')


def test_relevance_is_a_degree_for_each_group_and_context(algorithm):
    learner, transitions = trained(algorithm, 2000)
    table = learner.relevance_table()
    assert sorted(table) == ['stage=1', 'stage=2', 'stage=3']
    for degrees in [*table.values(), learner.relevance(transitions[-1].features)]:
        assert list(degrees) == ['ball1', 'ball2', 'ball3']
        assert all(0 <= degree <= 1 for degree in degrees.values())


@pytest.mark.parametrize(('terminated', 'value'), [(False, 10), (True, 1)])
def test_a_truncated_step_bootstraps_and_a_terminated_one_does_not(algorithm, terminated, value):
    learner = make_learner(algorithm, Schema(['bit'], ['stay']), gamma=0.9)
    for step in range(8000):
        learner.learn(Transition(ON, 0, 1.0, ON, terminated, step % 5 == 4))
    assert learner.values(ON)[0] == pytest.approx(value, rel=0.05)


def test_an_illegal_next_action_lends_no_value(algorithm):
    learner = make_learner(algorithm, Schema(['at=a', 'at=b'], ['poor', 'rich']), gamma=0.9)
    a, b = np.eye(2, dtype=bool)
    for _ in range(1000):
        learner.learn(Transition(b, 0, 1.0, b, terminated=True))
        learner.learn(Transition(b, 1, 100.0, b, terminated=True))
        learner.learn(Transition(a, 0, 0.0, b, next_legal=np.array([True, False])))
    assert learner.values(a)[0] == pytest.approx(0.9, abs=0.5)


def test_the_callers_arrays_are_not_kept(algorithm):
    learner, transitions = trained(algorithm)
    reusing = make_learner(algorithm, learner.schema, learner.seed)
    before, after = np.zeros((2, 21), bool)
    for transition in transitions:
        before[:], after[:] = transition.features, transition.next_features
        reusing.act(before)
        reusing.learn(transition._replace(features=before, next_features=after))
    assert_same(reusing, learner)


@pytest.mark.parametrize(
    ('change', 'cause'),
    [
        ({'reward': float('nan')}, 'finite'),
        ({'reward': float('inf')}, 'finite'),
        ({'action': -1}, 'action -1'),
        ({'action': 8}, 'action 8'),
        ({'features': np.ones(3, bool)}, 'shape'),
        ({'next_features': np.full(21, 0.5)}, 'true and false'),
    ],
)
def test_a_bad_transition_is_refused_and_teaches_nothing(algorithm, change, cause):
    (learner, transitions), (untouched, _) = trained(algorithm, 20), trained(algorithm, 20)
    with pytest.raises(InputError, match=cause):
        learner.learn(transitions[0]._replace(**change))
    assert_same(learner, untouched)


def test_an_unknown_setting_lists_the_valid_ones(algorithm):
    with pytest.raises(InputError, match=r"unknown setting 'gama'.*gamma"):
        make_learner(algorithm, Schema(['bit'], ['a']), gama=1)
