"""Checkpoints of every format open whole. The files in `fixtures` are never made again."""

import json
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from clrl_ros import load_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.learning.checkpoint import Checkpoint, from_json, to_json

FOLDER = Path(__file__).parents[1] / 'fixtures' / 'format1'


@pytest.mark.parametrize('algorithm', ['fitted_cl', 'cl', 'biased_q', 'q'])
def test_format_1_gives_the_values_that_it_was_saved_with_and_learns_on(algorithm, caplog):
    learner = load_learner(FOLDER / f'{algorithm}.npz')
    expected = json.loads((FOLDER / 'expected.json').read_text())[algorithm]
    features = learner.schema.encode(expected['active'])
    assert learner.values(features) == pytest.approx(expected['values'])
    assert learner.relevance(features) == pytest.approx(expected['relevance'])
    list(islice(interact(learner, make_world('chase', 1)), 400))
    assert learner.steps == expected['steps'] + 400
    assert not caplog.records


def test_a_change_point_of_format_1_loses_no_step_and_no_skill():
    checkpoint = Checkpoint.read(FOLDER / 'fitted_cl.npz')
    structure = from_json(checkpoint.arrays['model.structure'])
    structure['changes'] = [checkpoint.header['steps'] // 3]
    checkpoint.arrays['model.structure'] = to_json(structure)
    learner = load_learner(FOLDER / 'fitted_cl.npz')
    before = make_world('chase', 9).evaluate(learner.policy(), 30)['mean_steps']
    learner.restore(checkpoint)
    list(islice(interact(learner, make_world('chase', 1)), 1000))
    assert len(learner.state.experience.records) == learner.steps
    assert make_world('chase', 9).evaluate(learner.policy(), 30)['mean_steps'] < 1.2 * before


def test_format_1_keeps_a_proven_policy_and_every_step_through_a_save(tmp_path):
    """This learner's frozen policy was an earlier model than its latest."""
    load_learner(FOLDER / 'cart_pole.npz').save(tmp_path / 'again.npz')
    learner = load_learner(tmp_path / 'again.npz')
    features = learner.schema.encode(['obs0=10', 'obs1=6', 'obs2=5', 'obs3=5'])
    assert learner.values(features) == pytest.approx([97.405533, 93.617459])
    with np.load(FOLDER / 'cart_pole.npz') as old, np.load(tmp_path / 'again.npz') as new:
        assert len(new['experience.step']) == learner.steps == 3556
        renamed = {'before': 'features', 'after': 'next_features'}
        for name in old['experience'].dtype.names:
            stored = new[f'experience.{renamed.get(name, name)}']
            np.testing.assert_array_equal(stored, old['experience'][name])
        assert not new['experience.place'][1:][new['experience.terminated'][:-1]].any()
        assert new['experience.place'].max() >= 499
