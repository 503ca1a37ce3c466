import math

from robot_files import message

from clrl_ros.robot.trajectory import JointPositions, check_trajectory, seconds_of


def test_a_hold_takes_each_joints_last_position_and_is_slower_for_an_old_one():
    joints = JointPositions()
    joints.add(message(name=['knee', 'wheel'], position=[0.2, 9.0]), now=1.0)
    assert joints.hold(['hip', 'knee'], 1.0) is None
    joints.add(message(name=['hip', 'knee'], position=[0.1, math.nan]), now=1.0)
    for now, seconds in [(1.0, 0.05), (2.5, 1.5)]:
        hold = joints.hold(['hip', 'knee'], now)
        check_trajectory(hold)
        [point] = hold['points']
        assert (point['positions'], seconds_of(point['time_from_start'])) == ([0.1, 0.2], seconds)
    assert joints.missing(['hip', 'foot'], since=1.1) == ['hip', 'foot']
