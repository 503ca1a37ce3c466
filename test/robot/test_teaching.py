"""`teleop` and `baseline`, behind the supervisor."""

from math import inf, nan

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from robot_files import LEGS, ROVER, message, write_robot
from supervisor_bench import TICK, Bench

from clrl_ros.errors import InputError
from clrl_ros.robot.command_match import STOP, CommandMatcher
from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.share import config_file

FORWARD, LEFT = (action['message'] for action in ROVER['actions'].values())
TELEOP, BASELINE = {'teleop': {'topic': 'stick'}}, {'baseline': {'topic': 'nav'}}
GUARDS = [{'feature': 'front.blocked', 'forbid': 'forward'}]


def twist(x=0.0, turn=0.0):
    return message(linear={'x': x, 'y': 0.0}, angular={'z': turn})


def started(folder, **sections):
    bench = Bench(load_robot(write_robot(folder, **sections)))
    bench.supervisor.activate()
    return bench.run(1.1)


def hold(bench, **stick):
    bench.on_tick = lambda: bench.supervisor.receive_teleop(twist(**stick))
    return bench


@pytest.mark.parametrize(
    ('x', 'turn', 'wanted'),
    [
        (0.5, 0.0, 'forward'),
        (0.13, 0.55, 'left'),
        (0.7, -3.0, 'right'),
        (0.0, 1.0, 'spin'),
        (0.05, 0.1, STOP),
        (-0.5, 0.0, None),
        (0.0, -1.0, None),
        (nan, 0.0, None),
        (inf, 0.0, None),
    ],
)
def test_a_stick_asks_for_the_nearest_action_if_one_is_near(x, turn, wanted):
    actions = load_robot(config_file('rover_goal.yaml')).actions
    for sent in (twist(x, turn), message(1.0, twist=twist(x, turn))):
        action = CommandMatcher(actions).match_request('cmd_vel', sent).action
        assert action == (actions.names.index(wanted) if wanted in actions.names else wanted)


def test_a_person_takes_over_at_once_with_no_gap_in_the_episode_and_lets_go(tmp_path):
    bench = started(tmp_path, **TELEOP)
    assert not hold(bench, turn=0.6).run(TICK).moving
    assert bench.run(0.2).command == LEFT
    bench.run(1)
    assert None not in bench.applied(1)
    assert bench.taught == [action == 1 for action in bench.applied(1)]
    assert not hold(bench).run(TICK).moving
    assert not bench.run(0.9).moving
    assert bench.run(0.4).command == FORWARD
    assert not bench.run(3).taught[-1]


def test_a_command_just_after_a_persons_step_begins_is_that_steps_action(tmp_path):
    bench = hold(started(tmp_path, **TELEOP), turn=0.8).run(1)
    asked = len(bench.asked)
    while len(bench.asked) == asked:
        bench.run(TICK)
    assert hold(bench, x=0.2).run(TICK).command == FORWARD
    assert bench.run(0.2).applied(asked) == [1, 0]


def test_one_key_moves_the_robot_only_until_the_time_out(tmp_path):
    bench = started(tmp_path, **TELEOP)
    bench.supervisor.receive_teleop(twist(turn=1.0))
    assert bench.run(0.5).command == LEFT
    assert not bench.run(0.15).moving and not bench.run(0.9).moving
    assert bench.run(0.3).command == FORWARD


def send(bench, gaps, **stick):
    for gap in gaps:
        bench.run(gap).supervisor.receive_teleop(twist(**stick))


@pytest.mark.parametrize(
    'gaps',
    [[0.05] * 20, [0.2] * 5, [0.05] * 5 + [0.4] + [0.05] * 5],
    ids=['20 Hz', '5 Hz', 'a link that falters first'],
)
@pytest.mark.parametrize('stick', [{'turn': 0.8}, {'x': -0.3}])
def test_a_joystick_that_dies_leaves_the_robot_standing_until_a_person_lets_go(
    tmp_path, gaps, stick
):
    bench = started(tmp_path, **TELEOP)
    send(bench, gaps, **stick)
    sent = len(bench.run(0.65).sent)
    assert not any(moving for _, moving in bench.run(10).sent[sent:])
    assert 'stick stopped with no zero' in bench.supervisor.standing
    assert bench.supervisor.needs_attention
    send(bench, [0], turn=0.8)
    assert bench.run(0.4).command == LEFT and not bench.run(5).moving
    sent = len(bench.sent)
    send(bench, [0.05] * 20)  # It reconnects, at rest.
    assert not any(moving for _, moving in bench.run(5).sent[sent:])
    send(bench, [0], turn=0.8)
    send(bench, [0.4])
    assert not bench.run(0.9).moving and bench.run(0.4).command == FORWARD


def test_a_joystick_that_dies_as_it_leaves_its_rest_leaves_the_robot_standing(tmp_path):
    bench = started(tmp_path, **TELEOP)
    send(bench, [0.05] * 40)
    send(bench, [0.05], turn=0.8)
    assert not bench.run(5).moving


def test_no_reset_moves_the_robot_after_a_joystick_has_died(tmp_path):
    bench = started(tmp_path, episode={'steps': 8}, **TELEOP)
    send(bench, [0.05] * 30, turn=0.8)
    assert bench.supervisor.may_reset and not bench.run(1).supervisor.may_reset
    send(bench, [0])
    assert bench.supervisor.may_reset


@pytest.mark.parametrize(
    'gaps',
    [[0.3] * 6, [0.25] + [0.03] * 30, [0.66] + [0.04] * 30],
    ids=['taps', 'quick key repeat', 'slow key repeat'],
)
def test_a_keyboard_lets_go_by_falling_silent(tmp_path, gaps):
    bench = started(tmp_path, **TELEOP)
    for key in ({'x': 0.5}, {'turn': 1.0}, {'x': 0.5}):
        send(bench, [0.02, *gaps], **key)
    send(bench, [0.02], turn=1.0)
    assert bench.run(0.4).command == LEFT and bench.run(1.5).command == FORWARD


@pytest.mark.parametrize('stick', [{'x': -0.3}, {'x': 0.05}, {'x': nan}, {'x': 0.2}])
def test_a_person_who_asks_for_no_allowed_action_holds_the_robot(tmp_path, stick):
    bench = started(tmp_path, guards=GUARDS, **TELEOP)
    bench.distance, bench.choice = 0.3, 1
    sent, asked = len(hold(bench, **stick).run(0.3).sent), len(bench.asked)
    assert not any(moving for _, moving in bench.run(3).sent[sent:]) and not bench.asked[asked:]
    assert 'a person is in charge' in bench.supervisor.standing


def test_a_lone_zero_stops_the_policy_and_a_drifting_stick_does_not(tmp_path):
    bench = started(tmp_path, **TELEOP)
    bench.supervisor.receive_teleop(twist())
    assert not bench.moving
    sent = len(hold(bench, x=0.005).run(1.5).sent)
    assert all(moving for _, moving in bench.run(3).sent[sent:])


def test_a_person_needs_no_learner_and_no_baseline(tmp_path):
    bench = started(tmp_path, **TELEOP, **BASELINE)
    bench.choice = None
    assert hold(bench, turn=0.8).run(1).command == LEFT and all(bench.taught)


def test_an_action_that_is_sent_once_takes_one_step_for_each_key(tmp_path):
    actions = {name: {**action, 'repeat': False} for name, action in ROVER['actions'].items()}
    bench = started(tmp_path, actions=actions, **TELEOP)
    bench.supervisor.receive_teleop(twist(turn=0.8))
    assert bench.run(1.5).applied().count(1) == 1


EVENTS = st.lists(
    st.tuples(
        st.sampled_from([None, {}, {'x': 0.2}, {'turn': 0.8}, {'x': -0.2}]),
        st.sampled_from([2.0, 0.3]),
        st.sampled_from([None, None, None, 'emergency stop']),
        st.integers(6, 40),
    ),
    max_size=12,
)


@settings(max_examples=20)
@given(EVENTS)
def test_whatever_a_person_does_guards_and_stops_hold(tmp_path_factory, events):
    bench = started(tmp_path_factory.getbasetemp(), guards=GUARDS, **TELEOP)
    bench.choice = 1
    for stick, bench.distance, reason, ticks in events:
        if stick is not None:
            bench.supervisor.receive_teleop(twist(**stick))
        bench.supervisor.hold('emergency', reason)
        bench.run(0.05)
        for _ in range(ticks):
            assert bench.command != FORWARD or bench.distance == 2
            assert not bench.moving or not reason
            assert not bench.moving or stick != {'x': -0.2}
            bench.run(TICK)
    for (_, before, _), (_, _, action) in zip(bench.asked, bench.asked[1:]):
        assert action is None or before.legal[action]


def test_the_baseline_advises_and_the_robot_stands_while_it_is_silent(tmp_path):
    bench = started(tmp_path, **BASELINE)
    assert not bench.asked and 'baseline is silent on nav' in bench.supervisor.standing
    for command, advice in [(twist(0.03, 0.5), 1), (twist(0.05), 0), (twist(), None)]:
        bench.on_tick = lambda command=command: bench.supervisor.receive_baseline(command)
        assert bench.run(0.5).asked[-1][1].advice == advice and bench.command == FORWARD
    bench.on_tick = lambda: None
    assert not bench.run(0.7).moving and not any(bench.taught)


@pytest.mark.parametrize(
    ('sections', 'cause'),
    [
        ({'teleop': {'topic': '/cmd_vel'}}, 'has another use'),
        ({**TELEOP, 'baseline': {'topic': 'stick'}}, 'has another use'),
        (
            {'teleop': {'topic': 'joy', 'type': 'sensor_msgs/Joy'}},
            'one of: geometry_msgs/msg/Twist',
        ),
        ({'baseline': {'topic': 'nav', 'for': 'arm'}}, "unknown topic of an action 'arm'"),
        ({'teleop': {}}, 'topic'),
        (
            {'actions': {**ROVER['actions'], 'bend': LEGS}, 'needs_no_stop': 'legs', **TELEOP},
            "missing key 'for', which is one of: cmd_vel, legs",
        ),
    ],
)
def test_mistakes_in_the_sections_are_refused(tmp_path, sections, cause):
    with pytest.raises(InputError, match=cause):
        load_robot(write_robot(tmp_path, **sections))
