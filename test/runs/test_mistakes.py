import numpy as np
import pytest

from clrl_ros import Schema, Transition
from clrl_ros.protocol.logged_step import LoggedStep
from clrl_ros.runs.report.mistakes import usual_mistakes
from clrl_ros.runs.step_log import StepLog, read_steps

SCHEMA = Schema(['lit', 'coin'], ['go', 'stay', 'jump'], readings=['range'])


@pytest.fixture
def mistakes(tmp_path_factory):
    def find(reward, stuck=None, legal=None, idle=(), ends=False, seed=0):
        folder, rng = tmp_path_factory.mktemp('run'), np.random.default_rng(seed)
        sensed = np.hstack([rng.integers(2, size=(401, 2)), rng.random((401, 1))])
        for column, value in (stuck or {}).items():
            sensed[:, column] = value
        log = StepLog(folder, SCHEMA)
        for step, (before, after) in enumerate(zip(sensed, sensed[1:]), 1):
            action = int(rng.integers(2))
            transition = Transition(before, action, reward(before, action, after, rng), after, ends)
            log.add(step, LoggedStep(transition, legal=legal))
        log.flush()
        return usual_mistakes(read_steps(folder), None, idle)

    return find


def by_the_light(before, action, after, rng):
    return float(action == before[0])


@pytest.mark.parametrize(
    'reward',
    [
        by_the_light,
        lambda before, action, after, rng: (before[2] < 0.2) + rng.normal(0, 0.5),
        lambda before, action, after, rng: after[0],
    ],
)
def test_a_sound_task_gets_no_remark(mistakes, reward):
    assert mistakes(reward) == []


def test_a_reward_that_never_varies(mistakes):
    (found,) = mistakes(lambda *_: 0.0, idle=['coin'])
    assert 'never varies: it is 0' in found and 'nothing to learn' in found
    assert 'only the length of an episode' in mistakes(lambda *_: 1.0, ends=True)[0]


@pytest.mark.parametrize('noise', [0, 1])
def test_a_reward_that_no_sensor_explains(mistakes, noise):
    def reward(before, action, after, rng):
        return 0.1 * action + noise * rng.normal()

    found = [mistakes(reward, seed=seed) for seed in range(10)]
    assert all(remarks[0].startswith('No sensor explains the reward') for remarks in found)


def test_features_that_never_change(mistakes):
    (found,) = mistakes(by_the_light, stuck={1: 0, 2: np.nan})
    assert found.startswith('Never changes: coin (always off), range (always nan).')


def test_an_action_that_is_never_legal(mistakes):
    (found,) = mistakes(by_the_light, legal=np.array([True, True, False]))
    assert found.startswith('Never legal: jump.')


def test_a_sensor_can_be_dropped_only_if_another_matters(mistakes):
    assert mistakes(by_the_light, idle=['coin'])[0].startswith('Can be dropped: coin.')
    assert mistakes(by_the_light, idle=['lit', 'coin', 'range']) == []
