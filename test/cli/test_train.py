import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from robot_bags import BagWriter
from robot_files import write_robot

from clrl_ros import load_learner
from clrl_ros.learning.checkpoint import claim

TRAIN = 'train chase --algorithm q --steps 100'


def test_a_run_leaves_a_folder_with_its_checkpoint(clrl):
    found = json.loads(clrl(f'{TRAIN} --json --noise 2 --gamma=0.25 --seed 4'))
    learner = load_learner(Path(found['run']) / 'checkpoint.npz')
    assert (learner.steps, learner.seed, learner.settings.gamma) == (100, 4, 0.25)
    assert 'noise1' in learner.schema.features


def test_it_resumes_with_the_checkpoints_algorithm_and_takes_new_settings(clrl):
    clrl(f'{TRAIN} --checkpoint kept.npz')
    found = json.loads(clrl('train chase --steps 50 --checkpoint kept.npz --epsilon 0 --json'))
    learner = load_learner(Path(found['run']) / 'checkpoint.npz')
    assert (learner.algorithm, learner.steps, learner.settings.epsilon) == ('q', 150, 0)


@pytest.mark.parametrize(
    ('flags', 'cause'),
    [('--balls 4', 'adds features ball4'), ('--algorithm cl', 'holds q, not cl')],
)
def test_a_checkpoint_that_does_not_fit_is_refused_and_kept(clrl, flags, cause):
    clrl(f'{TRAIN} --checkpoint kept.npz')
    before = Path('kept.npz').read_bytes()
    assert cause in clrl(f'train chase --checkpoint kept.npz {flags}', code=2)
    assert Path('kept.npz').read_bytes() == before


def test_a_file_that_is_no_checkpoint_is_refused_and_kept(clrl):
    Path('notes.txt').write_text('mine')
    assert 'not a checkpoint' in clrl(f'{TRAIN} --checkpoint notes.txt', code=2)
    assert Path('notes.txt').read_text() == 'mine'


def test_a_checkpoint_in_use_is_refused(clrl):
    with claim('kept.npz'):
        assert 'in use by another learner' in clrl(f'{TRAIN} --checkpoint kept.npz', code=2)


def test_an_unknown_flag_lists_those_of_the_task_and_the_algorithm(clrl):
    error = clrl(f'{TRAIN} --gama 1', code=2)
    assert all(word in error for word in ("'--gama'", '--gamma', '--encoding', '--seed'))


def test_help_lists_the_settings_of_what_is_named(clrl, capsys):
    with pytest.raises(SystemExit):
        clrl('train chase --algorithm biased_q --help')
    assert {'--encoding', '--omega'} < set(capsys.readouterr().out.split())


def test_it_saves_as_it_goes_and_loses_no_step_to_a_signal(tmp_path):
    line = f'train chase --algorithm q --steps 1e9 --save-period 1 --json --run {tmp_path}'
    command, path = (
        [sys.executable, '-m', 'clrl_ros.cli', *line.split()],
        tmp_path / 'checkpoint.npz',
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        deadline = time.monotonic() + 60
        while (
            not (saved := path.exists() and load_learner(path).steps)
            and time.monotonic() < deadline
        ):
            time.sleep(0.1)
        process.terminate()
        out, err = process.communicate(timeout=60)
    assert (process.returncode, b'Traceback' in err) == (128 + signal.SIGTERM, False)
    assert 0 < saved <= load_learner(path).steps == json.loads(out)['steps']


def test_a_bag_with_no_step_is_refused_before_anything_is_saved(clrl, tmp_path):
    pytest.importorskip('rosbags')
    bag = BagWriter()
    bag.add('/scan', 1, bag.scan(1, 2.0))
    bag.add('/cmd_vel', 1, bag.twist())
    line = f'train {write_robot(tmp_path)} --bag {bag.write(tmp_path)} --run run'
    assert 'no step to learn from' in clrl(line, code=2)
    assert not Path('run').exists()
