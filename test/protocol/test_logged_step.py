from clrl_ros import Schema
from clrl_ros.protocol.logged_step import EXPLORING, OTHER, TRIAL, OpenSteps
from clrl_ros.protocol.observation import Observation
from clrl_ros.protocol.pairing import Pairing
from clrl_ros.protocol.transition import Outcome

SCHEMA = Schema(['on'], ['go', 'stay'])


def test_a_step_has_the_chooser_and_the_legal_actions_of_its_start():
    pairing, open_steps, found = Pairing(), OpenSteps(), []
    # The step's number, the action that led to it, its legal actions, and who answers `go`.
    stream = [
        (0, None, ['go'], TRIAL),
        (0, None, ['go'], EXPLORING),
        (1, 0, ['go', 'stay'], TRIAL),
        (2, 1, ['go'], EXPLORING),
        (4, 0, ['go'], EXPLORING),
        (5, 0, ['go'], TRIAL),
    ]
    for number, applied, legal, chooser in stream:
        outcome = Outcome(SCHEMA.encode(), legal=SCHEMA.encode_legal(legal))
        observation = Observation('run', number, outcome, applied)
        open_steps.begin(observation, 0, chooser)
        if transition := pairing.add(observation):
            step = open_steps.complete(observation, transition, pairing)
            found.append((step.chooser, step.legal.sum(), step.follows))
    assert found == [(TRIAL, 1, False), (OTHER, 2, True), (EXPLORING, 1, False)]
