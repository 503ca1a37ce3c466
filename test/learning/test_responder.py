import numpy as np
import pytest

from clrl_ros import Schema, make_learner
from clrl_ros.learning.responder import Responder
from clrl_ros.protocol.observation import Observation
from clrl_ros.protocol.transition import Outcome

ON = np.array([True])


@pytest.fixture
def responder():
    return Responder(make_learner('q', Schema(['on'], [f'a{index}' for index in range(50)])))


def respond(responder, step, applied=0, **fields):
    observation = Observation('run', step, Outcome(ON, **{'reward': -1.0} | fields), applied)
    responder.learn(observation)
    return responder.answer(observation)


def test_repeats_get_the_same_answers_and_are_not_learned_twice(responder):
    answers = [respond(responder, step) for step in range(10)]
    assert [respond(responder, step) for step in range(10)] == answers
    assert responder.learner.steps == 9


def test_a_late_observation_gets_no_answer(responder):
    respond(responder, 5)
    assert respond(responder, 4) is None


@pytest.mark.parametrize('fields', [{'terminated': True}, {'legal': np.zeros(50, bool)}])
def test_an_observation_with_no_choice_is_learned_from_but_not_answered(responder, fields):
    respond(responder, 0)
    assert respond(responder, 1, **fields) is None
    assert responder.learner.steps == 1


def test_a_frozen_responder_changes_no_learner(responder):
    before, responder.learning = responder.learner.snapshot(), False
    assert len({respond(responder, step) for step in range(10)}) == 1
    np.testing.assert_equal(vars(responder.learner.snapshot()), vars(before))
