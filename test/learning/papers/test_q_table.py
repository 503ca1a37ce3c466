import numpy as np
import pytest

from clrl_ros import Schema, Transition, make_learner
from clrl_ros.errors import InputError

SCHEMA = Schema([f'bit{i}' for i in range(40)], [f'action{i}' for i in range(64)])


def test_a_full_table_forgets_rare_states_and_keeps_common_ones():
    learner, common = make_learner('q', SCHEMA, memory_mb=1), np.ones(40, bool)
    for step, rare in enumerate(np.random.default_rng(0).random((3000, 40)) < 0.5):
        learner.learn(Transition(rare, 0, 1.0, common))
        if step < 5:
            learner.learn(Transition(common, 3, 7.0, common, terminated=True))
    assert learner.table.q.nbytes + learner.table.visits.nbytes < 1.25 * 2**20
    assert learner.values(common)[3] == 7


def test_a_schema_whose_threads_cannot_fit_is_refused():
    schema = Schema([f'bit{i}' for i in range(400)], SCHEMA.actions)
    with pytest.raises(InputError, match='memory_mb of at least 4'):
        make_learner('biased_q', schema, memory_mb=1)


def test_a_decay_of_1_makes_q_the_mean_of_its_targets():
    learner, state = make_learner('q', SCHEMA, alpha_decay=1), np.ones(40, bool)
    for reward in (3, 9, 0):
        learner.learn(Transition(state, 0, reward, state, terminated=True))
    assert learner.values(state)[0] == pytest.approx(4)
