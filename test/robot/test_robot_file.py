import copy
import re
import subprocess
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from robot_files import BLOCKED, FLOAT, LEGS, PATH, ROVER, TWIST, message, write_robot

from clrl_ros import limits
from clrl_ros.errors import InputError
from clrl_ros.robot.file.robot_file import load_robot, load_senses
from clrl_ros.robot.message_types import build_message, installed_fields, leaves
from clrl_ros.robot.sensing.detectors import above
from clrl_ros.robot.task import RobotTask
from clrl_ros.share import config_file

ODOM = {'topic': 'odom', 'type': 'nav_msgs/msg/Odometry'}
SPEED = {**ODOM, 'field': 'twist.twist.linear.x'}
CAMERA = {'topic': 'camera', 'type': 'sensor_msgs/msg/Image'}
SAY = {'topic': 'say', 'type': 'std_msgs/msg/String', 'message': {'data': 'hello'}}
WHEELS = {'topic': 'wheels', 'type': f'{FLOAT}MultiArray', 'message': {'data': [1, 1]}}


@pytest.fixture(scope='module')
def types():
    pytest.importorskip('sensor_msgs.msg')
    return installed_fields


def feature(entry, **more):
    return {'features': {'f': {**entry, **more}}}


def twist(data, topic='cmd_vel'):
    return {'topic': topic, 'type': TWIST, 'message': data}


def leg(joint, position):
    point = {'positions': [position], 'time_from_start': {'sec': 1}}
    data = {'joint_names': [joint], 'points': [point]}
    return {'topic': 'legs', 'type': PATH, 'message': data, 'repeat': False}


MISTAKES = [
    ({'stop': None}, "missing key 'stop'"),
    ({'stop': []}, 'stop: needs at least one command'),
    ({'stop': twist({}, 'cmdvel')}, 'stop: has no command for cmd_vel'),
    ({'actions': {'go': {**twist({}, 'brush'), 'repeat': False}}}, 'no command for brush'),
    ({'actions': {'go': SAY}}, '`needs_no_stop: [say]`'),
    ({'needs_no_stop': 'cmdvel'}, "unknown topic of an action 'cmdvel'"),
    ({'stop': twist({'linear': {'x': 0.1}})}, 'is 0 in every field'),
    ({'stop': {'topic': 'cmd_vel'}}, "missing key 'message'"),
    ({'stop': {'topic': 'cmd_vel', 'hold': 'joints'}}, 'stop.hold: goes with a topic on which'),
    ({'actions': {'go': LEGS}, 'stop': {**LEGS, 'message': {}}}, '`hold: joint_states`'),
    ({'actions': {'go': {**LEGS, 'message': {}}}, 'stop': LEGS}, 'needs joint_names and points'),
    ({'actions': {'go': WHEELS}, 'stop': {**WHEELS, 'message': {}}}, 'a value for each joint'),
    (feature(BLOCKED, sector=[-5, 5]), 'goes past a whole turn'),
    (feature(ODOM, angle='roll', bins=[-40, 40]), 'bins[0]: a roll is within ±3.14'),
    (feature(ODOM, angle='pitch', above=2), 'and 2 degrees are 0.0349'),
    (feature(ODOM, angle='yaw', below=1, hysteresis=5), 'hysteresis: a yaw is within'),
    ({'period': 0}, 'period: 0 is less than'),
    ({'period': float('nan')}, 'period: expected a finite number'),
    ({'timeout': 0.1}, 'timeout: must be longer than the period'),
    ({'rewards': []}, "unknown key 'rewards'; expected one of: period"),
    ({'context': 'back'}, "context: unknown group 'back'; expected one of: front"),
    ({'sensors': {'scna': {}}}, "unknown sensor topic 'scna'; expected one of: scan"),
    (feature(BLOCKED, belwo=1), "features.f.belwo: unknown key 'belwo'"),
    (feature(BLOCKED, above=1), 'above and below do not go together'),
    (feature(BLOCKED, sector=[-30, 30]), 'angles are in radians'),
    (feature(BLOCKED, topic='my scan'), 'not a ROS name'),
    (feature(BLOCKED, type='sensor_msgs/msg/Laser'), 'LaserScan'),
    (feature(BLOCKED, type='os/msg/System'), 'package os of os/msg/System is not installed'),
    (feature(BLOCKED, type='LaserScan'), 'not a type name like'),
    (feature(BLOCKED, **ODOM), 'a sector needs a sensor_msgs/msg/LaserScan'),
    (feature(SPEED, hidden=True), 'needs a test; expected one of: above, below'),
    (feature(SPEED, bins=[2, 1]), 'must rise'),
    (feature(SPEED, color='red'), 'color: goes with blob'),
    (feature(BLOCKED, color='red'), 'sector and color do not go together'),
    (feature(ODOM, blob='x', color='red'), 'needs a sensor_msgs/msg/Image or'),
    (feature(CAMERA, blob='x'), 'a blob needs a color'),
    (feature(CAMERA, blob='x', color='rot'), "unknown color 'rot'; expected one of: red"),
    (feature(CAMERA, region={'x': [0, 320]}), 'greater than the maximum of 1'),
    (feature(CAMERA, region={'x': [1, 0]}), 'must rise'),
    (feature(CAMERA, relative='x'), "unknown field 'pose'"),
    (feature(ODOM, relative='yaw', field='pose.pose.position'), 'a point has no yaw'),
    (feature(ODOM, relative='bearing', above=45), '45 degrees are 0.785'),
    (feature(ODOM, count='pose'), 'only a list has a count'),
    ({'odometry': 'scan', 'sensors': {'scan': {'type': BLOCKED['type']}}}, 'type of odometry'),
    ({'reward': [{'action_changed': 'turn', 'value': 1}]}, "unknown part 'turn'"),
    ({'episode': {'success': 'front.blocked', 'failure': 'front.blocked'}}, 'is a success too'),
    ({'episode': {'reset_after_failure': 'none'}}, 'needs a feature under failure'),
    (feature(SPEED, bins=[1], labels=['a']), 'expected 2 different labels'),
    (feature(SPEED, equals='fast'), 'expected a finite number'),
    (feature(ODOM, above=1), 'needs a field, or a measure such as sector'),
    (feature(ODOM, field='twist.linear', above=1), 'expected one of: twist, covariance'),
    (feature(ODOM, field='twist.twist', above=1), 'one of its fields: linear, angular'),
    (feature(ODOM, field='child_frame_id', above=1), 'only equals can test'),
    (feature(SPEED, angle='yaw', above=1), 'needs a quaternion'),
    ({'features': {'a b': BLOCKED}}, 'no whitespace'),
    ({'actions': {'go': twist({'linar': {}})}}, 'expected one of: linear, angular'),
    ({'actions': {'go': twist({'linear': 0.2})}}, 'expected a mapping with some of x, y, z'),
    ({'actions': {'go': twist({'linear': {'x': '0,2'}})}}, 'linear.x: expected a finite number'),
    ({'actions': {'go': {**twist({}), 'type': FLOAT}}}, f'cmd_vel is {TWIST} here, but {FLOAT}'),
    (
        {'actions': {'a=1': twist({'linear': {'x': 1}}), 'b=1': twist({'linear': {'x': 2}})}},
        'a=1, b=1 on cmd_vel do not fit together: x is both 1.0 and 2.0',
    ),
    (
        {'guards': [{'feature': 'front.blocked', 'forbid': 'nort'}]},
        "guards[0].forbid: unknown action 'nort'; expected one of: forward, left",
    ),
    ({'reward': [{'feature': 'front', 'value': 1}]}, 'expected one of: front.blocked'),
    ({'reward': [{'feature': 'front.blocked'}]}, "reward[0]: missing key 'value'"),
    ({'reward': [{**SPEED, 'value': 1}]}, 'takes a scale'),
    ({'episode': {'reset': 'robot'}}, 'expected one of: person, none'),
    ({'episode': {'reset': {'service': 'r', 'type': 'std_srvs/Triger'}}}, 'SetBool, Trigger'),
]


@pytest.mark.parametrize(('sections', 'text'), MISTAKES, ids=[text for _, text in MISTAKES])
def test_a_mistake_is_refused_with_its_place_and_the_choices(tmp_path, types, sections, text):
    with pytest.raises(InputError, match=rf'robot\.yaml.*{re.escape(text)}'):
        load_robot(write_robot(tmp_path, **sections), types)


def test_a_file_may_say_that_a_topic_needs_no_stop(tmp_path):
    robot = load_robot(write_robot(tmp_path, actions={'greet': SAY}, needs_no_stop='say'))
    assert [command.topic for command in robot.actions.stop] == ['cmd_vel']


@pytest.mark.parametrize('name', ['01', '+1', '0x1', '0_1'])
def test_a_name_that_looks_like_a_number_keeps_its_spelling(tmp_path, name):
    path = write_robot(tmp_path, actions={'1': twist({}), 'other': twist({})})
    text = path.read_text() + f'guards: [{{feature: front.blocked, forbid: [{name}]}}]'
    path.write_text(text)
    with pytest.raises(InputError, match=re.escape(f"unknown action '{name}'")):
        load_robot(path)
    path.write_text(text.replace('other:', f'{name}:'))
    assert load_robot(path).actions.guards[0].forbidden.tolist() == [False, True]


def test_a_duplicate_key_is_a_mistake(tmp_path):
    path = write_robot(tmp_path)
    path.write_text(path.read_text().replace('  left:', '  forward:'))
    with pytest.raises(InputError, match="duplicate key 'forward'"):
        load_robot(path)


def test_names_and_numbers_that_yaml_1_1_misreads_work(tmp_path, types):
    path = tmp_path / 'robot.yaml'
    text = """\ufeffperiod: 1e-1
features:
  on: {topic: y, type: std_msgs/Bool, equals: yes}
  côté: {topic: n, type: std_msgs/Float32, above: 1e-3, hidden: no}
actions:
  n: {topic: motor, type: std_msgs/Bool, message: {data: on}}
  1: {topic: motor, message: {data: off}}
stop: {topic: motor, message: {}}
guards: [{feature: on, forbid: [n, 1]}]
"""
    path.write_bytes(text.replace('\n', '\r\n').encode())
    robot = load_robot(path, types)
    assert (robot.schema.features, robot.schema.actions) == (('on', 'côté'), ('n', '1'))
    assert (robot.period, robot.detectors[1].test) == (0.1, above(0.001))
    assert [commands[0].message['data'] for commands in robot.actions.commands] == [True, False]


@pytest.mark.parametrize(
    ('kind', 'wanted', 'on', 'off'),
    [
        ('String', ['walk', 'trot'], 'trot', 'sit'),
        ('Float32', 0.1, 0.10000000149011612, 0.1001),
        ('Byte', 1, b'\1', b'\2'),
        ('Bool', False, False, True),
    ],
)
def test_equals_compares_in_the_type_of_the_field(tmp_path, types, kind, wanted, on, off):
    entry = {'topic': 'mode', 'type': f'std_msgs/{kind}', 'equals': wanted}
    task = RobotTask(load_robot(write_robot(tmp_path, **feature(entry)), types))
    for now, value in enumerate([off, on]):
        task.receive('mode', message(data=value), now)
        assert task.observe().features.tolist() == [value == on]


def test_parts_multiply_and_share_one_message_a_topic(tmp_path, types):
    actions = {f'{j}={v}': leg(j, p) for j in ('lf', 'rf') for v, p in [('up', 1), ('down', 0)]}
    guards = [{'feature': 'front.blocked', 'forbid': 'rf=up'}]
    path = write_robot(tmp_path, actions=actions, stop=leg('lf', 0), guards=guards)
    robot = load_robot(path, types)
    assert robot.schema.actions[:2] == ('lf=up,rf=up', 'lf=up,rf=down')
    assert robot.actions.guards[0].forbidden.tolist() == [True, False, True, False]
    (command,) = robot.actions.commands[1]
    built = build_message(command.type, command.message)
    assert (built.joint_names, list(built.points[0].positions)) == (['lf', 'rf'], [1, 0])


def test_an_action_stops_the_topics_that_it_leaves_alone(tmp_path):
    actions = {'drive': twist({'linear': {'x': 1}}), 'lift': twist({'linear': {'z': 1}}, 'arm')}
    robot = load_robot(write_robot(tmp_path, actions=actions, stop=[twist({}), twist({}, 'arm')]))
    sent = {command.topic: command.message for command in robot.actions.commands[1]}
    assert sent == {'arm': {'linear': {'z': 1}}, 'cmd_vel': {}}


@pytest.mark.parametrize(('parts', 'size'), [(200, 1), (12, 600)])
def test_parts_that_multiply_past_a_limit_are_refused_within_caps(tmp_path, parts, size):
    command = {'topic': 'out', 'type': 'std_msgs/ByteMultiArray', 'message': {'data': [0] * size}}
    actions = {f'p{part}={value}': command for part in range(parts) for value in 'ab'}
    path = write_robot(tmp_path, actions=actions, stop=command)
    capped = 'ulimit -d 500000 -t 10; OPENBLAS_NUM_THREADS=1 exec "$0" -c "$1" "$2"'
    load = 'import sys, clrl_ros.robot.file.robot_file as file; file.load_robot(sys.argv[1])'
    done = subprocess.run(['bash', '-c', capped, sys.executable, load, path], capture_output=True)
    assert b'past the limit' in done.stderr.splitlines()[-1]


def test_bins_past_the_limit_of_features_are_refused(tmp_path):
    with pytest.raises(InputError, match='past the limit'):
        load_robot(write_robot(tmp_path, **feature(SPEED, bins=list(range(limits.FEATURES)))))


def test_features_alone_are_enough_to_detect(tmp_path):
    path = write_robot(tmp_path, period=None, actions=None, stop=None)
    assert list(load_senses(path).sensors) == ['scan']


@pytest.mark.parametrize(
    ('name', 'actions'),
    [('turtlebot3.yaml', 3), ('champ.yaml', 6), ('turtlebot3_goal.yaml', 4), ('go2_gait.yaml', 16)],
)
def test_each_shipped_command_can_be_built(types, name, actions):
    robot = load_robot(config_file(name), types)
    built = [build_message(c.type, c.message) for (c,) in robot.actions.commands]
    assert len(set(map(repr, built))) == actions


FULL = {
    **ROVER,
    'features': {'front.blocked': BLOCKED, 'speed': {**SPEED, 'bins': [0.1], 'labels': [0, 1]}},
    'guards': [{'feature': 'front.blocked', 'forbid': ['forward']}],
    'reward': [{**SPEED, 'use': 'change'}, {'action': 'left', 'value': 1}],
    'episode': {'end': ['speed=1'], 'reset': {'service': 'reset', 'type': 'std_srvs/Empty'}},
}
PLACES = sorted({key[:n] for key, _ in leaves(FULL) for n in range(1, len(key) + 1)}, key=str)
ODD = [
    None,
    True,
    0,
    -1,
    10**400,
    1e308,
    '',
    'x',
    'a=b',
    'odom',
    FLOAT,
    [],
    [[]],
    [1, 2],
    {},
    BLOCKED,
]


@settings(max_examples=150)
@given(place=st.sampled_from(PLACES), value=st.sampled_from(ODD), is_checked=st.booleans())
def test_a_damaged_file_is_refused_or_usable(tmp_path_factory, types, place, value, is_checked):
    parent = data = copy.deepcopy(FULL)
    for step in place[:-1]:
        parent = parent[step]
    parent[place[-1]] = value
    path = tmp_path_factory.getbasetemp() / 'damaged.yaml'
    path.write_text(yaml.safe_dump(data, sort_keys=False))
    try:
        robot = load_robot(path, types if is_checked else None)
    except InputError as error:
        assert 'damaged.yaml' in str(error)
        return
    assert RobotTask(robot).awaited()
    for commands in robot.actions.commands * is_checked:
        assert all(build_message(c.type, c.message) is not None for c in commands)
