"""A robot whose actions come to do something else, for good or for a while."""

from itertools import islice

import pytest

from benchmarks.fitted import rewired
from benchmarks.scorecard.rows import ROWS
from clrl_ros import make_learner
from clrl_ros.experiments.training import interact

pytestmark = pytest.mark.learning


@pytest.mark.parametrize(
    ('row', 'wiring', 'steps', 'is_good'),
    [
        ('chase', [3, 6, 0, 5, 7, 1, 2, 4], 4000, lambda figures: figures['mean_steps'] < 17),
        ('rover', [4, 3, 2, 1, 0], 1000, lambda figures: figures['success'] > 0.6),
    ],
)
def test_a_rewired_robot_starts_a_new_era_and_recovers(row, wiring, steps, is_good):
    world = ROWS[row].make(2)
    learner = make_learner('fitted_cl', world.schema, 2)
    training = interact(learner, world)
    list(islice(training, steps))
    assert learner.state.findings.changes == ()
    rewired(world, wiring)
    list(islice(training, steps))
    ((step, _),) = learner.state.findings.changes
    assert step == pytest.approx(steps, abs=100)
    assert len(learner.state.experience.records) == 2 * steps
    assert is_good(rewired(ROWS[row].make(99), wiring).evaluate(learner.policy(), 20))


def test_earlier_experience_counts_again_once_a_false_era_agrees_with_it():
    world = ROWS['chase'].make(1)
    learner = make_learner('fitted_cl', world.schema, 1)
    training = interact(learner, world)
    list(islice(training, 2000))
    learner.state.findings = learner.state.findings._replace(changes=((1990, 0),))
    list(islice(training, 1500))
    assert learner.state.findings.changes == ()
