import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clrl_ros.protocol.observation import Observation
from clrl_ros.protocol.pairing import Pairing
from clrl_ros.protocol.transition import Outcome, Transition


def seen(step, run='a', applied=0, **fields):
    """An observation whose features say which one it is."""
    return Observation(run, step, Outcome(np.array([run, step]), step, **fields), applied)


def paired(*observations):
    return list(filter(None, map(Pairing().add, observations)))


def test_the_second_observation_gives_the_action_the_reward_and_the_end():
    first, second = seen(4), seen(5, applied=2, truncated=True, legal=np.array([True]))
    [transition] = paired(first, second)
    expected = (
        first.outcome.features,
        2,
        5,
        second.outcome.features,
        False,
        True,
        second.outcome.legal,
    )
    np.testing.assert_equal(tuple(transition), tuple(Transition(*expected)))


@pytest.mark.parametrize(
    'observations',
    [
        [seen(0), seen(2)],
        [seen(0), seen(1, run='b')],
        [seen(0), seen(1, applied=None)],
        [seen(0, terminated=True), seen(1)],
        [seen(0, truncated=True), seen(1)],
        [seen(1), seen(0), seen(1)],
    ],
    ids=['gap', 'other run', 'pause', 'terminated', 'truncated', 'late'],
)
def test_nothing_is_learned_across_a_break(observations):
    assert paired(*observations) == []


@given(st.lists(st.tuples(st.integers(0, 6), st.sampled_from('ab')), max_size=40))
def test_no_order_of_arrival_miscredits_or_counts_twice(arrivals):
    transitions = paired(*(seen(step, run) for step, run in arrivals))
    ends = [tuple(transition.next_features) for transition in transitions]
    assert len(set(ends)) == len(ends)
    for transition, (run, step) in zip(transitions, ends):
        assert tuple(transition.features) == (run, str(int(step) - 1))
        assert transition.reward == int(step)


def test_two_interleaved_runs_lose_nothing():
    assert len(paired(*(seen(step, run) for step in range(5) for run in 'ab'))) == 8


def test_the_past_is_the_unbroken_steps_of_the_episode_whether_asked_before_or_after():
    pairing, lengths = Pairing(), []
    stream = [seen(0), seen(1), seen(2, applied=1), seen(4), seen(5, terminated=True), seen(6)]
    for observation in [*stream, *map(seen, range(7, 15)), seen(15, applied=None)]:
        before = pairing.past(observation)
        pairing.add(observation)
        np.testing.assert_equal(pairing.past(observation), before)
        lengths.append(len(before))
    assert lengths == [0, 1, 2, 0, 1, 0, 1, 2, 3, 4, 5, 6, 6, 6, 0]
