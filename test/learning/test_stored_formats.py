"""Checkpoints of every format open whole. The files in `fixtures` are never made again."""

import json
from itertools import islice
from pathlib import Path

import pytest

from clrl_ros import load_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact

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
