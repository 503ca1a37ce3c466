from math import nan

import numpy as np
import pytest
from robot_files import BLOCKED, BOOL, FLOAT, message, scan, write_robot
from supervisor_bench import TICK, Bench

from clrl_ros.robot.file.robot_file import load_robot

BOUND = 2 * 0.2 + 0.3


@pytest.fixture
def start(tmp_path):
    def start(**sections):
        bench = Bench(load_robot(write_robot(tmp_path, **sections)))
        bench.supervisor.activate()
        return bench.run(1.1)

    return start


def test_nothing_is_published_until_activation(tmp_path):
    bench = Bench(load_robot(write_robot(tmp_path))).run(1)
    bench.supervisor.hold('emergency', 'emergency stop')
    bench.supervisor.deactivate()
    assert (bench.sent, bench.asked) == ([], [])
    assert 'not activated' in bench.supervisor.standing


def test_steps_keep_the_period_and_commands_repeat(start):
    bench = start().run(10)
    assert bench.applied() == [None] + [0] * (len(bench.asked) - 1)
    assert np.mean(np.diff([clock for clock, _, _ in bench.asked])) == pytest.approx(0.2, abs=1e-3)
    assert max(np.diff([time for time, _ in bench.sent])) < 0.07


FAULTS = {
    'lost learner': ('choice', None, 'learner'),
    'silent sensor': ('distance', None, 'scan is stale'),
    'unknown sensor': ('distance', nan, 'unknown: front.blocked'),
    'lagging sensor': ('lag', 5.0, '5 s behind'),
    'sensor in the future': ('lag', -5.0, '5 s ahead'),
    'still clock': ('clock_rate', 0, 'clock stands still'),
}


@pytest.mark.parametrize('phase', [0, 0.05, 0.1, 0.15])
@pytest.mark.parametrize(('name', 'value', 'reason'), FAULTS.values(), ids=FAULTS)
def test_a_fault_stops_the_robot_and_nothing_is_learned_across_it(
    start, name, value, reason, phase
):
    bench = start().run(phase)
    healthy = getattr(bench, name)
    setattr(bench, name, value)
    assert any(not bench.run(TICK).moving for _ in range(round((BOUND - 0.05) / TICK)))
    seen, sent = len(bench.asked), len(bench.sent)
    bench.run(6)
    assert reason in bench.supervisor.standing
    assert not any(moving for _, moving in bench.sent[sent:])
    setattr(bench, name, healthy)
    assert bench.run(1).moving
    assert bench.applied(seen)[0] is None


def test_a_late_answer_moves_nothing(start):
    bench = start()
    bench.choice = None
    while bench.run(TICK).moving:
        pass
    bench.supervisor.answer(0)
    assert not bench.moving


def test_an_answer_to_an_observation_that_is_no_longer_true_moves_nothing(start):
    bench = start()
    bench.choice = None
    seen = len(bench.run(0.9).asked)
    bench.distance = 0.3
    assert len(bench.run(0.1).asked) == seen
    bench.time += 0.5
    bench.supervisor.answer(0)
    assert len(bench.asked) == seen + 1 and not bench.moving


def test_a_standing_observation_is_replaced_only_when_it_is_no_longer_true(start):
    bench = start()
    bench.choice = None
    seen = len(bench.run(2).asked)
    assert len(bench.run(2).asked) == seen
    bench.distance = 0.3
    assert [outcome.features[0] for _, outcome, _ in bench.run(2).asked[seen:]] == [True]


def test_a_clock_that_jumps_back_drops_the_step_and_what_was_read_before(start):
    bench = start()
    seen, bench.clock = len(bench.asked), 0.0
    bench.supervisor.receive('scan', scan(0.3, stamp=101.1))
    assert not bench.moving
    bench.run(1)
    assert bench.applied(seen)[:2] == [None, 0]
    assert not bench.asked[seen][1].features.any()


def test_a_stalled_bridge_drops_its_step(start):
    bench = start()
    seen = len(bench.asked)
    bench.time += 3
    assert bench.run(1).applied(seen)[:2] == [None, 0]


def test_a_hold_stops_at_once_and_until_it_is_released(start):
    bench = start()
    bench.supervisor.hold('emergency', 'emergency stop')
    assert not bench.moving
    seen = len(bench.asked)
    assert not bench.run(2).moving
    bench.supervisor.hold('emergency', None)
    assert bench.run(1).applied(seen)[:2] == [None, 0]


def test_a_topic_is_left_to_another_publisher_and_then_taken_back_with_the_stop(start):
    bench = start()
    sent, seen = len(bench.sent), len(bench.asked)
    for _ in range(5):
        bench.supervisor.yield_topic('cmd_vel', was_overwritten=False)
        bench.run(1)
    assert (bench.sent[sent:], bench.asked[seen:]) == ([], [])
    assert 'another publisher commands cmd_vel' in bench.supervisor.standing
    assert bench.run(2).moving and not bench.sent[sent][1]
    assert bench.applied(seen)[:2] == [None, 0]


def test_a_command_that_overwrote_that_of_another_does_not_stay_in_force(start):
    bench = start()
    bench.supervisor.yield_topic('cmd_vel', was_overwritten=True)
    assert not bench.moving


def test_an_emergency_stop_goes_to_a_topic_that_was_left_to_another(start):
    bench = start()
    bench.supervisor.yield_topic('cmd_vel', was_overwritten=False)
    bench.supervisor.hold('emergency', 'emergency stop', overrides=True)
    assert not bench.moving


def test_deactivation_stops_and_then_leaves_the_topic_to_others(start):
    bench = start()
    bench.supervisor.deactivate()
    assert not bench.moving
    sent = len(bench.run(0.5).sent)
    assert len(bench.run(2).sent) == sent


def test_with_no_legal_action_the_step_is_learned_and_the_robot_stands(start):
    bench = start(guards=[{'feature': 'front.blocked', 'forbid': ['forward', 'left']}])
    seen, bench.distance = len(bench.asked), 0.3
    assert not bench.run(2).moving
    assert (bench.applied(seen), bench.supervisor.standing) == ([0], 'guards forbid every action')
    bench.distance = 2.0
    assert bench.run(1).moving


def test_an_illegal_answer_moves_nothing(start):
    bench = start(guards=[{'feature': 'front.blocked', 'forbid': 'forward'}])
    bench.distance = 0.3
    sent = len(bench.run(0.06).sent)
    assert not any(moving for _, moving in bench.run(2).sent[sent:])


def test_an_episode_waits_for_its_reset(start):
    bench = start(episode={'steps': 3}).run(2)
    assert bench.applied() == [None, 0, 0, 0]
    assert bench.asked[-1][1].truncated
    assert not bench.moving and 'a person' in bench.supervisor.standing
    bench.supervisor.next_episode()
    assert bench.run(2).applied(4) == [None, 0, 0, 0]


def test_a_reward_just_behind_the_last_reading_of_an_episode_counts(start):
    bench = start(episode={'end': 'front.blocked'}, reward=[{'topic': 'reward', 'type': FLOAT}])
    seen = len(bench.asked)
    while len(bench.run(TICK).asked) == seen:
        pass
    bench.distance = None
    bench.run(0.25).supervisor.receive('scan', scan(0.3))
    bench.supervisor.receive('reward', message(data=10.0))
    outcome = bench.run(0.1).asked[-1][1]
    assert (outcome.terminated, outcome.reward) == (True, 10)


def test_no_reset_is_asked_for_during_a_hold(start):
    bench = start(episode={'steps': 1})
    assert bench.supervisor.may_reset
    bench.supervisor.hold('emergency', 'emergency stop')
    assert not bench.supervisor.may_reset


def test_no_episode_starts_while_its_end_feature_is_on(start):
    bench = start(episode={'end': 'front.blocked', 'reset': 'none'})
    seen, bench.distance = len(bench.asked), 0.3
    assert [outcome.terminated for _, outcome, _ in bench.run(2).asked[seen:]] == [True]
    bench.distance = 2.0
    assert bench.run(1).moving


def test_an_episode_that_ends_during_a_stop_is_told_of_once(start):
    bench = start(episode={'failure': ['front.blocked'], 'reset': 'none'})
    bench.supervisor.hold('emergency', 'emergency stop')
    seen, bench.distance = len(bench.asked), 0.3
    bench.run(1).supervisor.hold('emergency', None)
    [(_, outcome, applied)] = bench.run(2).asked[seen:]
    assert (outcome.result, applied, bench.supervisor.results['failure']) == ('failure', None, 1)


@pytest.mark.parametrize(('episode', 'cut'), [({'steps': 100}, 1), (None, 0)])
def test_activating_again_cuts_off_the_episode_unless_the_task_has_none(start, episode, cut):
    bench = start(episode=episode)
    bench.supervisor.deactivate()
    bench.run(1).supervisor.activate()
    endings = [applied for _, outcome, applied in bench.run(1).asked if outcome.truncated]
    assert (endings, bench.supervisor.episodes) == ([None] * cut, cut)


def test_a_latched_topic_is_needed_once(start):
    features = {'front.blocked': BLOCKED, 'docked': {'topic': 'docked', 'type': BOOL}}
    bench = start(features=features, sensors={'docked': {'latched': True}})
    assert 'docked is stale: no message yet' in bench.supervisor.standing
    bench.supervisor.receive('docked', message(data=False))
    assert bench.run(5).moving


@pytest.mark.parametrize('seed', range(5))
def test_in_any_order_of_events_no_step_spans_a_stop(start, seed):
    bench = start(episode={'steps': 7, 'reset': 'none'})
    rng, supervisor = np.random.default_rng(seed), bench.supervisor
    choices = {
        'distance': [None, nan, 0.3],
        'lag': [0.3, 5],
        'choice': [None, 1],
        'clock_rate': [0, -9],
    }
    healthy = {name: getattr(bench, name) for name in choices}
    asked_at = [0] * len(bench.asked)
    for _ in range(300):
        for name, faults in choices.items():
            setattr(bench, name, rng.choice(faults) if rng.random() < 0.1 else healthy[name])
        is_held = rng.random() < 0.05
        supervisor.hold('emergency', 'emergency stop' if is_held else None)
        for _ in range(rng.integers(1, 80)):
            assert not (bench.run(TICK).moving and is_held)
            asked_at += [len(bench.sent)] * (len(bench.asked) - len(asked_at))
    steps = [
        n for n, applied in enumerate(bench.applied()) if applied is not None and asked_at[n - 1]
    ]
    assert len(steps) > 100
    for n in steps:
        ended = bench.asked[n][1].ended
        moving = [moving for _, moving in bench.sent[asked_at[n - 1] : asked_at[n] - ended]]
        assert moving == sorted(moving)


@pytest.mark.parametrize(('result', 'waits'), [('success', False), ('failure', True)])
def test_each_result_has_its_own_reset(start, result, waits):
    other = {'success': 'failure', 'failure': 'success'}[result]
    features = {'front.blocked': BLOCKED, 'far': {**BLOCKED, 'below': 0.01}}
    episode = {result: 'front.blocked', other: 'far', 'reset_after_success': 'none'}
    bench = start(features=features, episode=episode)
    bench.distance = 0.3
    assert bench.run(1).supervisor.results == {result: 1, other: 0}
    assert ('a person' if waits else 'while front.blocked is on') in bench.supervisor.standing
    bench.distance = 2.0
    assert bench.run(1).moving != waits


@pytest.mark.parametrize(('lag', 'is_slow'), [(0.0, False), (0.3, True)])
def test_the_topic_that_sets_the_pace_is_named(start, lag, is_slow):
    bench = start()
    bench.lag = lag
    remark = bench.run(10).supervisor.pace.remark()
    assert (remark or '').startswith('scan sets the pace: a step takes 0.3') == is_slow
