import re
import shutil
import tempfile

import pytest

from clrl_ros import Schema, Transition, load_learner, make_learner
from clrl_ros.learning.checkpoint import CheckpointError
from clrl_ros.learning.keeper import Keeper

STEP = Transition([True], 0, 1.0, [True])


@pytest.fixture
def learner():
    learner = make_learner('q', Schema(['on'], ['go']))
    learner.learn(STEP)
    return learner


def test_a_save_holds_the_learner_as_it_was_when_asked(tmp_path, learner):
    keeper = Keeper(tmp_path / 'c')
    saving = keeper.save(learner)
    learner.learn(STEP)
    saving.result()
    assert load_learner(keeper.path).steps == 1
    keeper.close(learner)
    assert load_learner(keeper.path).steps == 2


def test_a_reader_writes_nothing(tmp_path, learner):
    Keeper(tmp_path / 'c').close(learner)
    assert list(tmp_path.iterdir()) == []


def test_a_reader_cannot_overwrite_what_was_saved_since_it_read(tmp_path, learner):
    reader, writer = Keeper(tmp_path / 'c'), Keeper(tmp_path / 'c')
    writer.claim()
    with pytest.raises(CheckpointError, match='in use by another learner'):
        reader.claim()
    writer.close(learner)
    with pytest.raises(CheckpointError, match='another learner has saved'):
        reader.claim()


def test_a_last_save_that_fails_goes_elsewhere(tmp_path, learner, monkeypatch):
    monkeypatch.setattr(tempfile, 'tempdir', str(tmp_path))
    keeper = Keeper(tmp_path / 'gone' / 'c')
    keeper.claim()
    shutil.rmtree(keeper.path.parent)
    keeper.path.parent.touch()
    with pytest.raises(CheckpointError, match='cannot save') as refusal:
        keeper.close(learner)
    assert load_learner(re.search('saved to (.*) instead', str(refusal.value))[1]).steps == 1
