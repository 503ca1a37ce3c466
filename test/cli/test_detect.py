import json
import sys
from pathlib import Path

import numpy as np
import pytest
from robot_bags import BagWriter
from robot_files import BLOCKED, BOOL, write_robot

from clrl_ros.cli.main import main

SHARED = Path(__file__).resolve().parents[3] / 'shared' / 'bags'
ODOM = {'topic': '/jackal_velocity_controller/odom', 'type': 'nav_msgs/msg/Odometry'}
IMU = {'topic': 'imu/data', 'type': 'sensor_msgs/msg/Imu'}
TRAINING = {**BLOCKED, 'topic': 'training_scan'}


@pytest.fixture
def detect(tmp_path, capsys):
    pytest.importorskip('rosbags')

    def detect(bag, *flags, **features):
        robot = write_robot(tmp_path, features=features, actions=None, stop=None)
        code = main(['detect', str(robot), '--bag', str(bag), *flags])
        out, errors = capsys.readouterr()
        return json.loads(out) if '--json' in flags and not code else out + errors

    return detect


@pytest.mark.parametrize(
    ('bag', 'entry', 'messages', 'on'),
    [
        ('people_walking', {**BLOCKED, 'below': 1.0}, 1265, 56),
        ('people_walking', {**BLOCKED, 'below': 2.0}, 1265, 392),
        ('mixed_returns', TRAINING, 83, 4),
        ('mixed_returns', {**TRAINING, 'sector': [0.6, 2.0], 'below': 1.0}, 83, 23),
        ('jackal_drive', {**ODOM, 'field': 'twist.twist.linear.x', 'above': 0.3}, 3060, 2768),
        ('jackal_drive', {**IMU, 'field': 'angular_velocity.z', 'above': 0.2}, 3061, 569),
    ],
)
def test_real_recordings_give_the_known_counts(detect, bag, entry, messages, on):
    if not SHARED.is_dir():
        pytest.skip('the real recordings are not beside the checkout')
    counts = detect(SHARED / bag, '--json', f=entry)
    assert counts == {'f': {'messages': messages, 'on': on, 'unknown': 0}}


def three_scans(folder, storage='mcap'):
    bag = BagWriter(storage)
    for time, distance in enumerate([0.3, 2.0, np.nan], 1):
        bag.add('/scan', time, bag.scan(time, distance))
    return bag.write(folder)


@pytest.mark.parametrize(
    ('storage', 'inside'),
    [('mcap', ''), ('mcap', 'drive.mcap'), ('sqlite3', ''), ('sqlite3', 'drive.db3'), ('ros1', '')],
)
def test_every_kind_of_bag_gives_the_same_counts(detect, tmp_path, storage, inside):
    counts = detect(three_scans(tmp_path, storage) / inside, '--json', f=BLOCKED)
    assert counts == {'f': {'messages': 3, 'on': 1, 'unknown': 1}}


def test_silent_topics_wrong_types_and_constant_features_are_named(detect, tmp_path):
    bag = three_scans(tmp_path)
    text = detect(
        bag, **{'[red]far': {**BLOCKED, 'below': 9}}, door={'topic': 'door', 'type': BOOL}
    )
    assert '/door is silent' in text and 'always on: [red]far' in text and '1 Hz' in text
    text = detect(bag, f={'topic': 'scan', 'type': BOOL})
    assert f'sensor_msgs/msg/LaserScan, but the robot file says {BOOL}' in text


def test_a_vendor_type_is_read_by_the_definition_in_the_bag(detect, tmp_path):
    from rosbags.typesys import get_types_from_msg

    bag, kind = BagWriter(), 'vendor_msgs/msg/LowState'
    bag.store.register(get_types_from_msg('int16[4] foot_force', kind))
    for time, force in enumerate([5, 50], 1):
        bag.add('/low', time, bag.make(kind, foot_force=np.array([0, 0, force, 0], np.int16)))
    path, entry = bag.write(tmp_path), {'topic': 'low', 'type': kind, 'above': 20}
    assert detect(path, '--json', f={**entry, 'field': 'foot_force[2]'})['f']['on'] == 1
    assert 'indices from 0 to 3' in detect(path, f={**entry, 'field': 'foot_force[4]'})


def test_the_padding_that_rclpy_leaves_after_empty_arrays_is_read(detect, tmp_path):
    bag, kind, none = BagWriter(), 'sensor_msgs/msg/JointState', np.zeros(0)
    joints = bag.store.types[kind](bag.header(1), ['hip'], np.ones(1), none, none)
    bag.add('/joints', 1, joints, padding=bytes(8))
    entry = {'topic': 'joints', 'type': kind, 'joint': 'hip', 'above': 0.5}
    assert detect(bag.write(tmp_path), '--json', f=entry)['f']['on'] == 1


@pytest.mark.parametrize(('topic', 'on'), [('/tf_static', 0), ('/tf', 0), ('/other', 2)])
def test_sectors_follow_a_transform_that_comes_late_or_else_the_lidar(detect, tmp_path, topic, on):
    bag = BagWriter()
    for time in (1.0, 1.2):
        scan = bag.scan(time, 0.3)
        scan.header.frame_id = 'laser'
        bag.add('/scan', time, scan)
    bag.add(topic, 1.1, bag.half_turn(1.1, 'base_link', 'laser'))
    path, rear = bag.write(tmp_path), {**BLOCKED, 'sector': [3, -3]}
    counts = detect(path, '--json', front=BLOCKED, rear=rear)
    assert (counts['front']['on'], counts['rear']['on']) == (on, 2 - on)
    assert ('no tf places laser' in detect(path, front=BLOCKED)) == bool(on)


def test_a_damaged_bag_is_an_error(detect, tmp_path):
    path = three_scans(tmp_path) / 'drive.mcap'
    path.write_bytes(b'something else')
    assert 'is not an mcap file' in detect(path, f=BLOCKED)


def test_live_topics_are_counted_and_a_wrong_type_is_named(ros):
    from std_msgs.msg import Bool, String

    features = {name: {'topic': name, 'type': BOOL} for name in ('door', 'lid')}
    command = ['-m', 'clrl_ros.cli', 'detect', write_robot(ros.folder, features=features)]
    ros.node.create_publisher(String, 'r1/lid', 1)
    process = ros.run(sys.executable, *command, '--namespace', 'r1', '--json', '--seconds', 100)
    door = ros.publisher('r1/door', Bool)
    ros.node.create_timer(0.02, lambda: door.publish(Bool(data=True)))
    ros.spin_for(1.5)
    assert process.stop() == 0
    counts = json.loads(next(line for line in process.output.splitlines() if line[0] == '{'))
    assert counts['door']['on'] == counts['door']['messages'] > 0
    assert 'has lid as std_msgs/msg/String' in process.output


def test_listening_ends_when_its_time_is_up(ros):
    from harness import PATIENCE

    robot = write_robot(ros.folder, features={'door': {'topic': 'door', 'type': BOOL}})
    process = ros.run(sys.executable, '-m', 'clrl_ros.cli', 'detect', robot, '--seconds', 0.1)
    assert process.wait(PATIENCE) == 0, process.output
    assert 'door is silent' in process.output


def test_a_reading_shows_its_range(detect, tmp_path):
    gap = {name: value for name, value in BLOCKED.items() if name != 'below'}
    bag = BagWriter()
    for time, distance in [(1, 2.0), (1.1, np.nan), (1.2, 0.5)]:
        bag.add('/scan', time, bag.scan(time, distance))
    path = bag.write(tmp_path)
    counts = {'messages': 3, 'on': 2, 'unknown': 1, 'least': 0.5, 'greatest': 2.0}
    assert detect(path, '--json', gap=gap) == {'gap': counts}
    assert '0.5 to 2' in detect(path, gap=gap)


def test_stamps_from_another_clock_are_named_with_the_remedies(detect, tmp_path):
    bag = BagWriter()
    bag.add('/scan', 1.7e9, bag.scan(5.0, 1.0))
    text = ' '.join(detect(bag.write(tmp_path), f=BLOCKED).split())
    assert 'record /clock too, or set `stamp: false`' in text
