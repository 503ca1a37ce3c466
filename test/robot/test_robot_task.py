from math import nan

import pytest
from robot_files import BLOCKED, BOOL, FLOAT, TWIST, message, quaternion, scan, write_robot

from clrl_ros.errors import InputError
from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.robot.task import RobotTask

FORWARD, LEFT = 0, 1
BUMPER = {'front.blocked': BLOCKED, 'bump': {'topic': 'bump', 'type': BOOL, 'hidden': True}}


@pytest.fixture
def start(tmp_path):
    def start(**sections):
        task = RobotTask(load_robot(write_robot(tmp_path, **sections)))
        task.restart(10.0)
        task.receive('scan', scan(2.0), 10.1)
        return task

    return start


def test_unknown_never_reads_as_off(start):
    task = start()
    task.receive('scan', scan(nan), 10.2)
    with pytest.raises(InputError, match='unknown: front.blocked'):
        task.observe()


def test_hysteresis_outlasts_an_unknown_reading(start):
    task = start(features={'near': {**BLOCKED, 'hysteresis': 0.2}})
    for now, distance in [(10.2, 0.4), (10.3, nan), (10.4, 0.6)]:
        task.receive('scan', scan(distance), now)
    assert task.observe().features.tolist() == [True]


def test_bins_make_a_one_hot_variable(start):
    entry = {'topic': 'scan', 'type': BLOCKED['type'], 'sector': [-1, 1], 'bins': [1, 3]}
    task = start(features={'gap': {**entry, 'labels': [-1, 0, 1]}})
    assert task.robot.schema.active(task.observe().features) == ['gap=0']


def test_a_reading_taken_before_the_action_is_not_observed(start):
    task = start()
    task.apply(FORWARD, 10.2)
    task.receive('scan', scan(2.0, stamp=10.19), 10.3)
    assert task.awaited() == ['scan']
    task.receive('scan', scan(2.0, stamp=10.21), 10.31)
    assert task.awaited() == []


def test_a_stamp_ahead_of_the_clock_counts_only_if_it_came_after_the_action(start):
    task = start()
    task.receive('scan', scan(2.0, stamp=10.3), 10.15)
    task.apply(FORWARD, 10.2)
    assert task.awaited() == ['scan']
    task.receive('scan', scan(2.0, stamp=10.4), 10.2)
    assert task.awaited() == []


def test_a_reading_taken_before_the_reset_is_not_used(start):
    task = start()
    task.restart(10.2)
    assert not task.receive('scan', scan(0.3, stamp=10.15), 10.25)
    assert task.unknown() == ['front.blocked']


def test_an_overtaken_reading_does_not_replace_a_newer_one(start):
    task = start()
    task.receive('scan', scan(2.0, stamp=10.3), 10.3)
    task.receive('scan', scan(0.3, stamp=10.2), 10.31)
    assert not task.observe().features.any()


@pytest.mark.parametrize(('setting', 'is_used'), [({}, False), ({'stamp': False}, True)])
def test_stamps_from_another_clock_are_refused_unless_ignored(start, setting, is_used):
    task = start(sensors={'scan': setting})
    assert task.receive('scan', scan(2.0, stamp=500.0), 10.2) == is_used


@pytest.mark.parametrize('setting', [{'wait': False}, {'latched': True}])
def test_a_slow_topic_can_be_let_off_the_wait(start, setting):
    task = start(sensors={'scan': setting})
    task.apply(FORWARD, 10.2)
    assert task.awaited() == []


def test_a_guard_cuts_its_action_short_and_makes_it_illegal(start):
    task = start(guards=[{'feature': 'front.blocked', 'forbid': 'forward'}])
    assert task.apply(FORWARD, 10.2) != task.robot.actions.stop
    task.receive('scan', scan(0.3), 10.3)
    assert task.commands == task.robot.actions.stop
    assert task.observe().legal.tolist() == [False, True]
    assert task.apply(LEFT, 10.4)[0].message == {'angular': {'z': 0.8}}


def test_fixed_rewards_add_up(start):
    task = start(
        reward=[
            {'value': -0.5},
            {'feature': 'front.blocked', 'value': -2},
            {'action': 'forward', 'value': 10},
            {'action': 'left', 'feature': 'front.blocked', 'value': 100},
        ]
    )
    task.apply(FORWARD, 10.2)
    task.receive('scan', scan(0.3), 10.3)
    assert task.observe().reward == 7.5


@pytest.mark.parametrize(('use', 'rewards'), [('value', [8, 14]), ('change', [6, 6])])
def test_a_field_rewards_by_its_value_or_its_change(start, use, rewards):
    task = start(reward=[{'topic': 'odom', 'type': TWIST, 'field': 'x', 'use': use, 'scale': 2}])
    task.receive('odom', message(x=1.0), 10.1)
    for now, x, reward in zip([11, 12], [4.0, 7.0], rewards):
        task.apply(FORWARD, now)
        task.receive('scan', scan(2.0), now + 0.1)
        task.receive('odom', message(x=x), now + 0.1)
        assert task.observe().reward == reward


def test_an_angle_changes_the_short_way_round(start):
    term = {'topic': 'imu', 'type': 'sensor_msgs/Imu', 'angle': 'yaw', 'use': 'change'}
    task = start(reward=[term])
    task.receive('imu', message(orientation=quaternion(yaw=3.1)), 10.1)
    task.apply(LEFT, 10.2)
    task.receive('imu', message(orientation=quaternion(yaw=3.2)), 10.3)
    task.receive('scan', scan(2.0), 10.3)
    assert task.observe().reward == pytest.approx(0.1)


def test_each_reward_message_counts_once_even_between_steps(start):
    task = start(reward=[{'topic': 'reward', 'type': FLOAT}])
    rewards = []
    for now in (11, 12):
        task.apply(FORWARD, now)
        task.receive('reward', message(data=1.0), now)
        task.receive('reward', message(data=1.0), now)
        task.receive('scan', scan(2.0), now + 0.1)
        rewards.append(task.observe().reward)
        task.receive('reward', message(data=10.0), now + 0.1)
    assert rewards == [2, 12]


def test_a_pause_drops_the_reward_of_its_step(start):
    task = start(reward=[{'topic': 'reward', 'type': FLOAT}])
    task.apply(FORWARD, 10.2)
    task.receive('reward', message(data=nan), 10.3)
    assert task.unknown() == ['the reward from reward']
    task.pause(10.3)
    task.receive('reward', message(data=5.0), 10.4)
    task.apply(FORWARD, 10.5)
    task.receive('scan', scan(2.0), 10.6)
    assert task.observe().reward == 0


def test_an_end_feature_that_only_flashes_still_ends_the_episode(start):
    task = start(
        features=BUMPER, episode={'end': 'bump'}, reward=[{'feature': 'bump', 'value': -5}]
    )
    task.apply(FORWARD, 10.2)
    task.receive('bump', message(data=True), 10.25)
    assert task.commands == task.robot.actions.stop
    task.receive('bump', message(data=False), 10.3)
    task.receive('scan', scan(2.0), 10.3)
    outcome = task.observe()
    assert (outcome.terminated, outcome.reward, len(outcome.features)) == (True, -5, 1)


def test_the_step_limit_truncates(start):
    task = start(episode={'steps': 2})
    ends = []
    for now in (11, 12):
        task.apply(FORWARD, now)
        task.receive('scan', scan(2.0), now + 0.1)
        outcome = task.observe()
        ends.append((outcome.terminated, outcome.truncated))
    assert ends == [(False, False), (False, True)]


def take_steps(task, *actions):
    outcomes = []
    for now, action in enumerate(actions, 11):
        task.apply(action, now)
        task.receive('scan', scan(2.0), now + 0.1)
        outcomes.append(task.observe())
    return outcomes


def test_a_change_of_action_costs_but_not_the_first_after_a_stop(start):
    task = start(reward=[{'action_changed': True, 'value': -1}])
    assert [o.reward for o in take_steps(task, LEFT, LEFT, FORWARD, LEFT)] == [0, 0, -1, -1]
    task.pause(15)
    task.apply(FORWARD, 16)
    task.receive('scan', scan(2.0), 16.1)
    assert task.observe().reward == 0


def test_a_change_of_one_part_can_cost_alone(start):
    idle = {'topic': 'cmd_vel', 'type': TWIST, 'message': {}}
    actions = dict.fromkeys(['drive=a', 'drive=b', 'turn=a', 'turn=b'], idle)
    task = start(actions=actions, reward=[{'action_changed': 'turn', 'value': -1}])
    assert [outcome.reward for outcome in take_steps(task, 0, 2, 3)] == [0, 0, -1]


@pytest.mark.parametrize(
    ('distance', 'bump', 'result'),
    [(0.3, False, 'success'), (0.3, True, 'failure'), (2.0, False, None)],
)
def test_an_ending_says_how_it_went_and_a_failure_comes_first(start, distance, bump, result):
    task = start(features=BUMPER, episode={'success': 'front.blocked', 'failure': 'bump'})
    task.apply(FORWARD, 10.2)
    task.receive('bump', message(data=bump), 10.3)
    task.receive('scan', scan(distance), 10.3)
    outcome = task.observe()
    assert (outcome.terminated, outcome.result) == (result is not None, result)


@pytest.mark.parametrize(
    ('distance', 'reading'), [(2.0, 2), (float('inf'), 10), (-float('inf'), 0.1)]
)
def test_a_sector_with_no_test_is_a_reading_within_the_lidars_limits(start, distance, reading):
    task = start(features={'gap': {'topic': 'scan', 'type': BLOCKED['type'], 'sector': [-1, 1]}})
    task.receive('scan', scan(distance), 10.2)
    assert task.robot.schema.numbers(task.observe().features) == {'gap': reading}
