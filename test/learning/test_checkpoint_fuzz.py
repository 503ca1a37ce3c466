"""Whatever is done to a checkpoint, it loads or is refused with a CheckpointError."""

from contextlib import suppress
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clrl_ros import load_learner, make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.learning.algorithms import ALGORITHMS
from clrl_ros.learning.checkpoint import Checkpoint, CheckpointError

ODD_VALUES = [None, True, -1, 2**70, 1.5, float('nan'), '', 'q', [], [[]], {}, {'gamma': []}]
CHANGES = [
    lambda array: array.ravel()[:0],
    lambda array: array.ravel()[1:],
    lambda array: array[np.newaxis],
    lambda array: array.astype(str),
    lambda array: np.full(array.shape, -1),
    lambda array: np.full(array.shape, 2**40),
    lambda array: np.array(0),
]


@pytest.fixture(scope='module', params=ALGORITHMS)
def saved(request, tmp_path_factory):
    world, path = make_world('chase'), tmp_path_factory.mktemp('fuzz') / 'good'
    learner = make_learner(request.param, world.schema)
    list(islice(interact(learner, world), 300))
    learner.save(path)
    return path


@settings(max_examples=30)
@given(st.data())
def test_damaged_bytes_never_load_as_another_learner(saved, data):
    content, path = bytearray(saved.read_bytes()), saved.with_name('damaged')
    # The archive's directory, at the end, has no checksum, so try there more often.
    at = data.draw(st.integers(0, len(content) - 1) | st.integers(-1000, -1))
    content[at] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content)
    with suppress(CheckpointError):
        loaded = load_learner(path).snapshot()
        np.testing.assert_equal(vars(loaded), vars(load_learner(saved).snapshot()))


@settings(max_examples=60)
@given(st.data())
def test_well_formed_nonsense_is_refused_or_gives_a_learner_that_works(saved, data):
    checkpoint, path = Checkpoint.read(saved), saved.with_name('nonsense')
    header, arrays = checkpoint.header, checkpoint.arrays
    name = data.draw(st.sampled_from([*header, *arrays]))
    if name in header:
        header[name] = data.draw(st.sampled_from(ODD_VALUES))
    else:
        arrays[name] = data.draw(st.sampled_from(CHANGES))(arrays[name])
    checkpoint.write(path)
    try:
        learner = load_learner(path)
    except CheckpointError:
        return
    assert learner.act(make_world('chase').reset().features, explore=False) in range(8)
