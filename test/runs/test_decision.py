from itertools import islice

import numpy as np
import pytest

from clrl_ros import Schema, Transition, make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.learning.algorithms import ALGORITHMS
from clrl_ros.protocol.logged_step import LoggedStep
from clrl_ros.runs.decision import decide
from clrl_ros.runs.past_step import past_step
from clrl_ros.runs.step_log import StepLog, read_steps


@pytest.mark.parametrize('algorithm', ALGORITHMS)
def test_the_reasons_add_up_to_the_margin_over_the_next_legal_action(algorithm):
    world, rng = make_world('tic_tac_toe'), np.random.default_rng(0)
    learner = make_learner(algorithm, world.schema)
    for transition in list(islice(interact(learner, world), 100))[-20:]:
        legal = rng.permutation(9) < 3
        decision = decide(learner, transition.features, legal)
        second, best = np.sort(learner.values(transition.features)[legal])[-2:]
        assert decision.margin == pytest.approx(best - second)
        assert sum(decision.reasons.values()) == pytest.approx(best - second, abs=1e-4)
        assert decision.runner_up not in decision.forbidden


def test_a_single_legal_action_has_no_margin():
    learner = make_learner('q', Schema(['on'], ['go', 'stay']))
    decision = decide(learner, np.ones(1, bool), np.array([False, True]))
    assert decision.margin is None
    assert decision.text().startswith('stay: value 0, the only legal action')


@pytest.mark.parametrize(
    ('active', 'legal', 'expected'),
    [
        ([], 'a b c', []),
        (['seen'], 'b c', ['seen']),
        (['twin'], 'b c', ['twin']),
        (['hidden', 'wide'], 'c', ['hidden', 'wide']),
    ],
)
def test_the_guards_in_force_are_on_record(tmp_path, active, legal, expected):
    guards = {'seen': ['a'], 'hidden': ['a'], 'twin': ['a'], 'wide': ['a', 'b']}
    schema = Schema(['seen'], ['a', 'b', 'c'])
    log, sensed = StepLog(tmp_path, schema), np.array(['seen' in active])
    transition = Transition(sensed, 2, 0.0, sensed, measured=dict.fromkeys(active, 1.0))
    log.add(1, LoggedStep(transition, legal=schema.encode_legal(legal.split())))
    log.flush()
    learner = make_learner('q', Schema(['seen'], ['c', 'b', 'a']))
    found = past_step(read_steps(tmp_path), 1, learner, guards)
    assert (found.applied, found.guards) == ('c', expected)
