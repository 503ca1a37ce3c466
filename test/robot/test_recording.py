import json

import numpy as np
import pytest
from robot_bags import BagWriter
from robot_files import write_robot

from clrl_ros import Schema, load_learner
from clrl_ros.cli.main import main
from clrl_ros.errors import InputError
from clrl_ros.robot.bags.recording import open_recording

FORWARD, LEFT = {'x': 0.22}, {'turn': 1.0}


@pytest.fixture
def bag():
    pytest.importorskip('rosbags')
    return BagWriter()


def read(path, robot=None, schema=None, namespace=''):
    with open_recording(path, robot, namespace) as recording:
        schema = schema or recording.schema
        steps = [
            (schema.active(t.features), schema.actions[t.action], t.reward, t.terminated)
            for t in recording.transitions(schema)
        ]
        return steps, recording.left_out


def announce(bag, time, features=('a', 'b')):
    text = json.dumps({'features': features, 'actions': ['x', 'y'], 'context': [], 'period': None})
    bag.add('/r1/schema', time, bag.make('std_msgs/msg/String', data=text))


def test_observations_pair_as_they_do_live(tmp_path, bag):
    announce(bag, 3.5)
    for time, step, active in [(1, 0, 'a'), (2, 1, 'b'), (3, 1, 'b'), (4, 3, 'a'), (5, 4, 'c')]:
        values = {'run': 'r', 'step': step, 'active': active, 'applied': 'y', 'reward': step}
        bag.add('/r1/observation', time, bag.observation(**values))
    steps, left_out = read(bag.write(tmp_path), namespace='r1')
    assert steps == [(['a'], 'y', 1, False)]
    assert "1 malformed observations (the last: unknown feature 'c'" in left_out


def test_a_schema_that_changes_is_refused(tmp_path, bag):
    announce(bag, 1)
    announce(bag, 2, ('a', 'c'))
    bag.add('/r1/observation', 3, bag.observation())
    path = bag.write(tmp_path)
    with pytest.raises(InputError, match='adds features c'):
        read(path, namespace='r1')
    with pytest.raises(InputError, match='only /r1/observation, /r1/schema; give the --namespace'):
        read(path)


def drive(bag, *legs, skew=0.0):
    """Each leg is a second of one command at 20 Hz, with the lidar's distance; None is silence."""
    for second, (command, distance) in enumerate(legs):
        for tick in range(20):
            time = 100 + second + tick * 0.0501
            if distance is not None:
                bag.add('/scan', time, bag.scan(time + skew, distance))
            if command is not None:
                bag.add('/cmd_vel', time + 0.001, bag.twist(**command))


def test_a_drive_becomes_steps_of_the_nearest_action(tmp_path, bag):
    drive(bag, (FORWARD, 2.0), (LEFT, 0.3), ({}, 0.3))
    robot = write_robot(tmp_path, reward=[{'feature': 'front.blocked', 'value': -1}])
    other_order = Schema(['front.blocked'], ['left', 'forward'])
    steps, left_out = read(bag.write(tmp_path), robot, other_order)
    clear, blocked = ([], 'forward', 0, False), (['front.blocked'], 'left', -1, False)
    assert steps == [clear] * 4 + [([], 'forward', -1, False)] + [blocked] * 5
    assert 'standing' in left_out


@pytest.mark.parametrize(
    ('leg', 'cause'),
    [
        (({'x': 0.2, 'turn': 0.8}, 2.0), 'commands unlike any action'),
        (({'x': 0.2, 'y': 0.2}, 2.0), 'commands unlike any action'),
        ((FORWARD, None), 'scan is stale'),
        ((FORWARD, float('nan')), 'unknown'),
        ((None, 2.0), 'no command'),
    ],
)
def test_what_is_no_step_is_left_out_and_named(tmp_path, bag, leg, cause):
    drive(bag, (LEFT, 2.0), leg, leg)
    steps, left_out = read(bag.write(tmp_path), write_robot(tmp_path))
    assert {action for _, action, _, _ in steps} == {'left'}
    assert cause in left_out


def test_an_end_feature_ends_one_episode(tmp_path, bag):
    drive(bag, (FORWARD, 2.0), (FORWARD, 0.3), (FORWARD, 2.0))
    steps, _ = read(bag.write(tmp_path), write_robot(tmp_path, episode={'end': 'front.blocked'}))
    assert [ended for _, _, _, ended in steps].count(True) == 1
    assert not any(active for active, _, _, _ in steps)


def test_stamps_from_another_clock_give_an_error_not_an_empty_lesson(tmp_path, bag):
    drive(bag, (FORWARD, 2.0), skew=-50)
    with pytest.raises(InputError, match='no step to learn from.*stamps'):
        read(bag.write(tmp_path), write_robot(tmp_path))


def test_a_recorded_clock_times_the_steps(tmp_path, bag):
    drive(bag, (FORWARD, 2.0), skew=-50)
    for tick in range(20):
        now = bag.header(50 + tick * 0.0501).stamp
        bag.add('/clock', 99.999 + tick * 0.0501, bag.make('rosgraph_msgs/msg/Clock', clock=now))
    assert len(read(bag.write(tmp_path), write_robot(tmp_path))[0]) == 4


def test_clrl_train_learns_a_drive(tmp_path, bag):
    drive(bag, (FORWARD, 2.0), (LEFT, 2.0), ({}, 2.0))
    robot = write_robot(tmp_path, reward=[{'action': 'left', 'value': 1}])
    flags = ['--bag', bag.write(tmp_path), '--run', tmp_path / 'run', '--algorithm', 'q']
    assert main(['train', str(robot), *map(str, flags)]) == 0
    learner = load_learner(tmp_path / 'run' / 'checkpoint.npz')
    assert (learner.steps, learner.values(learner.schema.encode([])).argmax()) == (10, 1)


@pytest.mark.parametrize('answer_after', [-0.002, 0, 0.001, 0.03])
@pytest.mark.parametrize('jitter', [0, 0.004])
@pytest.mark.parametrize('commands', [[FORWARD], [FORWARD, LEFT]], ids=['held', 'changing'])
def test_a_lidar_at_the_rate_of_the_steps_gives_a_step_for_each_scan(
    tmp_path, bag, commands, jitter, answer_after
):
    rng = np.random.default_rng(0)
    for index in range(101):
        time = 1.7e9 + index * 0.2 + rng.uniform(-jitter, jitter)
        bag.add('/scan', time, bag.scan(time, 2.0))
        bag.add('/cmd_vel', time + answer_after, bag.twist(**commands[index % len(commands)]))
    steps, _ = read(bag.write(tmp_path), write_robot(tmp_path))
    assert 98 <= len(steps) <= 100
    assert sum(step[1] == 'left' for step in steps) in ([0], [49, 50])[len(commands) - 1]


def test_a_slow_lidar_is_named_as_what_sets_the_pace(tmp_path, bag):
    for time in 100 + 0.1 * np.arange(100):
        bag.add('/cmd_vel', time, bag.twist(**FORWARD))
    for time in 100 + 0.4 * np.arange(25):
        bag.add('/scan', time, bag.scan(time, 2.0))
    with open_recording(bag.write(tmp_path), write_robot(tmp_path)) as recording:
        assert len(list(recording.transitions(recording.schema))) == 24
        assert recording.remarks()[0].startswith('scan sets the pace: a step takes 0.4 s, not 0.2')


def test_a_goal_is_followed_through_the_recorded_tf(tmp_path, bag):
    for tick in range(21):
        time = 100 + tick * 0.05
        moved = bag.half_turn(time, 'odom', 'base_link')
        moved.transforms[0].transform.translation.x = -0.01 * tick
        bag.add('/tf', time, moved)
        bag.add('/cmd_vel', time + 0.001, bag.twist(**FORWARD))
    header, point = bag.header(1), bag.make('geometry_msgs/msg/Point', x=-2.0, y=0.0, z=0.0)
    header.frame_id = 'odom'
    bag.add('/goal', 99, bag.make('geometry_msgs/msg/PointStamped', header=header, point=point))
    ahead = {'topic': 'goal', 'type': 'geometry_msgs/PointStamped', 'relative': 'x'}
    sections = {'reward': [{**ahead, 'use': 'change'}], 'sensors': {'goal': {'latched': True}}}
    steps, _ = read(bag.write(tmp_path), write_robot(tmp_path, features={'x': ahead}, **sections))
    assert [reward for _, _, reward, _ in steps] == pytest.approx([-0.04] * 5)


def taught(path, robot=None, namespace=''):
    with open_recording(path, robot, namespace) as recording:
        steps = list(recording.steps(recording.schema))
    assert all(step.transition.is_taught == (step.chooser == 'teacher') for step in steps)
    return [step.transition.is_taught for step in steps]


@pytest.mark.parametrize(
    ('by', 'has_answers', 'expected'),
    [(None, False, True), (None, True, False), ('learner', False, False), ('teacher', True, True)],
)
def test_observed_steps_are_taught_unless_the_learner_drove(
    tmp_path, bag, by, has_answers, expected
):
    announce(bag, 1)
    for step in range(2):
        values = {'run': 'r', 'step': step, 'active': 'a', 'applied': 'x', 'reward': 0}
        bag.add('/r1/observation', 2 + step, bag.observation(**values, **{'by': by} if by else {}))
    if has_answers:
        bag.add('/r1/action', 2.5, bag.observation(run='r', step=0, action='x'))
    assert taught(bag.write(tmp_path), namespace='r1') == [expected]


def test_a_drive_is_taught_but_while_the_learner_answers_and_no_person_is_in_charge(tmp_path, bag):
    drive(bag, *[(FORWARD, 2.0)] * 6)
    for tick in range(15):
        bag.add(
            '/action', 102.1 + 0.2 * tick, bag.observation(run='r', step=tick, action='forward')
        )
    bag.add('/stick', 103.1, bag.twist(**FORWARD))
    robot = write_robot(tmp_path, teleop={'topic': 'stick', 'release': 0.2})
    found = taught(bag.write(tmp_path), robot)
    assert found[:25] == [True] * 10 + [False] * 5 + [True] * 4 + [False] * 6 and found[-1]


def test_an_analogue_stick_that_wavers_within_each_step_counts_by_its_mean(tmp_path, bag):
    rng = np.random.default_rng(0)
    drive(bag, *[(None, 2.0)] * 10)
    for time in np.arange(100, 110, 0.02):
        bag.add('/cmd_vel', time, bag.twist(x=0.18 + rng.normal(0, 0.04), turn=rng.normal(0, 0.2)))
    steps, _ = read(bag.write(tmp_path), write_robot(tmp_path))
    assert len(steps) > 40 and {action for _, action, _, _ in steps} == {'forward'}
