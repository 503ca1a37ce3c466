import json
import shutil
from pathlib import Path

import pytest

from clrl_ros import Schema, make_learner
from clrl_ros.experiments.tasks import make_world

TASK = 'tic_tac_toe --opponent minimax'


def test_json_is_one_object_with_the_tasks_own_figures(clrl):
    clrl(f'train {TASK} --algorithm q --steps 50 --checkpoint q.npz')
    before = Path('q.npz').read_bytes()
    found = json.loads(clrl(f'eval {TASK} --checkpoint q.npz --json --references'))
    assert {'mean_steps', 'mean_return', 'won', 'regret'} < set(found)
    assert found['references']['best_response']['mean_return'] == 50
    assert Path('q.npz').read_bytes() == before


def test_without_a_checkpoint_it_takes_the_latest_run_of_that_task(clrl):
    run = json.loads(clrl(f'train {TASK} --algorithm q --steps 300 --json'))['run']
    clrl('train chase --algorithm q --steps 1')
    assert clrl(f'eval {TASK}') == clrl(f'eval {TASK} --checkpoint {run}')


def test_it_never_evaluates_an_untrained_learner_in_place_of_a_missing_one(clrl):
    assert 'no checkpoint typo.npz' in clrl('eval chase --checkpoint typo.npz', code=2)
    assert 'train first' in clrl('eval chase', code=2)


def test_a_checkpoint_with_its_names_in_another_order_fits(clrl):
    schema = make_world('chase').schema
    make_learner('q', Schema(schema.features[::-1], schema.actions, schema.context)).save('q.npz')
    assert json.loads(clrl('eval chase --checkpoint q.npz --steps 600 --json'))['mean_steps'] > 100


def test_a_format_1_checkpoint_gets_the_bins_that_it_was_trained_on(clrl):
    pytest.importorskip('gymnasium')
    shutil.copy(Path(__file__).parents[1] / 'fixtures' / 'format1' / 'cart_pole.npz', 'old.npz')
    found = json.loads(clrl('eval gym:CartPole-v1 --checkpoint old.npz --episodes 5 --json'))
    assert found['mean_return'] > 400
    assert '3,576 steps' in clrl('train gym:CartPole-v1 --checkpoint old.npz --steps 20')
    assert 'mean_return' in clrl('eval gym:CartPole-v1 --episodes 1')
