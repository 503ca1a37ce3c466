from math import nan

import numpy as np
import pytest
from robot_files import message, write_robot

from clrl_ros.errors import InputError
from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.robot.task import RobotTask

HAZARDS = {'topic': 'hazards', 'type': 'demo_msgs/Hazards'}
ANY = {**HAZARDS, 'field': 'found[*].kind'}
JOINTS = {'topic': 'joints', 'type': 'sensor_msgs/JointState'}


@pytest.fixture
def start(tmp_path):
    return lambda **features: RobotTask(load_robot(write_robot(tmp_path, features=features)))


def see(task, kinds):
    task.receive('hazards', message(found=[message(kind=kind) for kind in kinds]), 1.0)
    return None if task.unknown() else task.observe().features.tolist()


@pytest.mark.parametrize('seed', range(5))
def test_a_test_on_a_list_is_on_if_any_item_passes(start, seed):
    tests = {'above': 2, 'below': 1, 'between': [1, 2], 'equals': [0, 3]}
    counted = {**HAZARDS, 'count': 'found'}
    task = start(**{name: {**ANY, name: given} for name, given in tests.items()}, count=counted)
    rng = np.random.default_rng(seed)
    for _ in range(40):
        x = rng.integers(5, size=rng.integers(4))
        passed = [x > 2, x < 1, (x >= 1) & (x <= 2), np.isin(x, [0, 3])]
        assert see(task, x.tolist()) == [*map(any, passed), len(x)]


def test_an_unreadable_item_is_unknown_unless_another_passes(start):
    task = start(near={**ANY, 'below': 1})
    assert (see(task, [nan, 0.5]), see(task, [nan, 2.0])) == ([True], None)


def test_hysteresis_holds_for_any_item_and_ends_with_the_list(start):
    task = start(near={**ANY, 'below': 1, 'hysteresis': 0.5})
    lists = [[1.2], [3, 0.9], [3, 1.2], [], [1.2]]
    assert [see(task, kinds)[0] for kinds in lists] == [False, True, True, False, False]


def test_texts_and_lists_within_lists(start):
    inner = {**HAZARDS, 'field': 'found[*].kind[*]', 'equals': 'cliff'}
    task = start(cliff=inner, count={**HAZARDS, 'count': 'found[*].kind'})
    assert see(task, [['bump'], [], ['drop', 'cliff']]) == [1, 3]
    assert see(task, [[], ['bump']]) == [0, 1]


@pytest.mark.parametrize('test', [{}, {'bins': [1]}])
def test_any_item_is_no_single_number(start, test):
    with pytest.raises(InputError, match='whether any item passes'):
        start(kind={**ANY, **test})


def publish(task, stamp, now, **positions):
    state = message(stamp, name=list(positions), position=list(positions.values()))
    return task.receive('joints', state, now)


@pytest.fixture
def arm(start):
    return start(elbow={**JOINTS, 'joint': 'elbow'}, finger={**JOINTS, 'joint': 'finger'})


def test_joints_from_two_publishers_are_remembered_by_name_in_any_order_of_stamps(arm):
    publish(arm, 10.1, 10.1, elbow=1.0)
    publish(arm, 10.05, 10.11, finger=0.02)
    publish(arm, 10.12, 10.12, wheel=9.0)
    publish(arm, 10.0, 10.13, elbow=-1.0)
    assert arm.observe().features.tolist() == [1.0, 0.02]


def test_a_step_waits_for_each_joint(arm):
    publish(arm, 10.0, 10.0, elbow=1.0, finger=0.0)
    arm.apply(0, 10.1)
    publish(arm, 10.2, 10.2, elbow=2.0)
    assert arm.awaited() == ['joints']
    publish(arm, 10.3, 10.3, finger=0.5)
    assert arm.observe().features.tolist() == [2.0, 0.5]


def test_a_joint_whose_publisher_has_died_becomes_unknown_and_is_named(arm):
    publish(arm, 10.0, 10.0, finger=0.0)
    publish(arm, 10.5, 10.5, elbow=1.0)
    assert arm.unknown() == []
    assert not publish(arm, 10.7, 10.7, elbow=1.0)
    assert arm.unknown() == ['joints: no recent message has the position of finger']
    assert arm.late_parts('joints') == ['the position of finger']
