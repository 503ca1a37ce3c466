"""The bridge as a real process, with the test's node as both the robot and the learner."""

import signal
import time
from math import nan

import pytest
from bridge_rig import Rig
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from robot_files import BLOCKED, FLOAT, TWIST
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Bool, Float64, Int16MultiArray
from std_srvs.srv import Trigger

from clrl_ros.nodes.startup.environment import REFUSED
from clrl_ros.nodes.topics.messages import LATCHED, RELIABLE


def test_commands_flow_only_while_the_bridge_is_active(ros):
    rig = Rig(ros, parameters={'autostart': False})
    assert not rig.change_state('ACTIVATE')
    assert rig.change_state('CONFIGURE')
    rig.stands('not activated')
    assert (rig.commands, rig.observations) == ([], [])
    assert rig.change_state('ACTIVATE')
    rig.drive()
    assert rig.change_state('DEACTIVATE')
    rig.stands('not activated')


def test_each_fault_stops_the_robot_says_why_and_breaks_the_chain_of_steps(ros):
    rig = Rig(ros)
    for name, value, reason in [
        ('distance', None, 'scan is stale'),
        ('distance', nan, 'unknown: front.blocked'),
        ('stamp', Time(sec=5), 'behind the clock'),
        ('answers', False, 'learner'),
    ]:
        rig.drive()
        healthy = getattr(rig, name)
        setattr(rig, name, value)
        rig.stands(reason)
        ros.spin_for(0.3)
        seen = len(rig.observations) - (name == 'answers')
        setattr(rig, name, healthy)
        rig.drive()
        assert 'applied' not in rig.observations[seen], reason


@pytest.mark.parametrize('number', [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_the_stop_as_the_last_command(ros, number):
    rig = Rig(ros)
    rig.drive(1)
    rig.bridge.send_signal(number)
    ros.wait_until(lambda: rig.bridge.poll() is not None)
    ros.spin_for(0.2)
    assert not rig.is_moving()
    assert rig.bridge.returncode == 0 and 'Traceback' not in rig.bridge.output


def test_an_internal_error_leaves_the_stop_as_the_last_command(ros):
    broken = """
from clrl_ros.nodes import robot_bridge
from clrl_ros.robot.file.rewards import Rewards
Rewards.score = None
try:
    robot_bridge.main()
except TypeError as error:
    print(repr(error))
"""
    rig = Rig(ros, program=broken)
    ros.wait_until(lambda: rig.bridge.poll() is not None)
    ros.spin_for(0.2)
    assert 'TypeError' in rig.bridge.output
    assert any(command != Twist() for command in rig.commands) and not rig.is_moving()


def test_clrl_run_learns_on_a_robot_file_and_ends_with_the_stop(ros):
    run = "from clrl_ros.cli.main import main; main('run robot.yaml --autostart --steps 3'.split())"
    rig = Rig(ros, program=run)
    rig.answers = False
    ros.wait_until(lambda: rig.bridge.poll() is not None)
    ros.spin_for(0.2)
    assert '3 steps are saved' in rig.bridge.output and not rig.is_moving()


def stamped_sections():
    command = {'topic': 'cmd_vel', 'type': f'{TWIST}Stamped'}
    return {
        'actions': {'forward': {**command, 'message': {'twist': {'linear': {'x': 0.2}}}}},
        'stop': {**command, 'message': {}},
    }


@pytest.mark.parametrize(('base', 'sections'), [(TwistStamped, {}), (Twist, stamped_sections())])
def test_a_base_of_the_other_twist_type_is_named_with_the_line_to_change(ros, base, sections):
    rig = Rig(ros, base, **sections)
    rig.stands('robot.yaml, line')
    text = next(r.status[0].message for r in rig.reports if 'yaml' in r.status[0].message)
    assert f'{TWIST}Stamped' in text and f'{TWIST}' in text.replace(f'{TWIST}Stamped', '')
    assert 'actions.forward.type' in text


def test_stamped_commands_repeat_within_a_step_and_carry_the_present_time(ros):
    rig = Rig(ros, TwistStamped, period=0.5, timeout=2, **stamped_sections())
    rig.drive(1)
    rig.commands.clear()
    began = time.time()
    rig.drive(1)
    stamps = [c.header.stamp.sec + c.header.stamp.nanosec * 1e-9 for c in rig.commands]
    assert len(stamps) > 3 and stamps == sorted(set(stamps))
    assert began < stamps[-1] < time.time()


def test_a_clock_that_stands_still_or_jumps_back_drops_the_step(ros):
    rig = Rig(ros, parameters={'autostart': True, 'use_sim_time': True})
    clock, now = ros.node.create_publisher(Clock, '/clock', 10), [100.0]

    def advance():
        now[0] += 0.02
        rig.stamp = Time(sec=int(now[0]), nanosec=int(now[0] % 1 * 1e9))
        clock.publish(Clock(clock=rig.stamp))

    ticking = ros.node.create_timer(0.01, advance)
    rig.drive()
    ticking.cancel()
    rig.stands('clock stands still')
    ticking.reset()
    assert 'applied' not in rig.drive()[0]
    now[0] = 0.0
    assert any('applied' not in observation for observation in rig.drive(4))


def test_each_reward_message_is_counted_once(ros):
    rig = Rig(ros, timeout=30, reward=[{'topic': 'reward', 'type': FLOAT}])
    rewards = ros.publisher('reward', Float64, RELIABLE, subscribers=2)
    rig.drive()
    for _ in range(5):
        for _ in range(60):
            rewards.publish(Float64(data=1.0))
        ros.spin_for(0.04)
    rig.drive(3)
    assert sum(float(o.get('reward', 0)) for o in rig.observations) == 300


def test_an_episode_is_reset_by_its_service_once_that_succeeds(ros):
    calls = []

    def reset(request, response):
        calls.append(rig.is_moving())
        response.success = len(calls) > 1
        return response

    ros.node.create_service(Trigger, 'reset', reset)
    service = {'service': 'reset', 'type': 'std_srvs/srv/Trigger'}
    rig = Rig(ros, timeout=30, episode={'steps': 2, 'reset': service})
    rig.drive(3)
    steps = [('applied' in o, o.get('end')) for o in rig.observations[:4]]
    assert steps == [(False, None), (True, None), (True, 'truncated'), (False, None)]
    assert len(calls) >= 2 and not calls[1]


def test_an_episode_waits_for_a_person(ros):
    rig = Rig(ros, episode={'end': 'front.blocked'})
    rig.drive()
    assert not ros.call('robot_bridge/next_episode', Trigger).success
    rig.distance = 0.3
    rig.stands('a person')
    rig.distance = 2.0
    ros.spin_for(0.3)
    assert rig.observations[-1]['end'] == 'terminated'
    assert ros.call('robot_bridge/next_episode', Trigger).success
    rig.drive()


def test_joints_indexed_fields_and_latched_flags_become_features(ros):
    contacts = {'topic': 'feet', 'type': 'std_msgs/msg/Int16MultiArray', 'equals': 1}
    knee = {'topic': 'joints', 'type': 'sensor_msgs/msg/JointState', 'joint': 'knee', 'above': 0.5}
    features = {
        'front.blocked': BLOCKED,
        'knee.bent': knee,
        'lf.down': {**contacts, 'field': 'data[1]'},
        'rf.down': {**contacts, 'field': 'data[2]'},
        'docked': {'topic': 'docked', 'type': 'std_msgs/msg/Bool'},
    }
    ros.node.create_publisher(Bool, 'docked', LATCHED).publish(Bool(data=True))
    joints = JointState(name=['hip', 'knee'], position=[0.0, 1.0])
    for topic, message in [('joints', joints), ('feet', Int16MultiArray(data=[0, 2, 1]))]:
        publisher = ros.node.create_publisher(type(message), topic, 10)
        ros.node.create_timer(0.03, lambda p=publisher, m=message: p.publish(m))
    rig = Rig(ros, features=features, sensors={'docked': {'latched': True}})
    rig.drive()
    joints.name, joints.position = ['knee', 'hip'], [1.0, 0.0]
    rig.drive()
    assert {o['active'] for o in rig.observations} == {'knee.bent rf.down docked'}
    joints.position = []
    rig.stands('no recent message has the position of knee')


def test_a_mistake_in_the_file_ends_the_bridge_before_any_command(ros):
    rig = Rig(ros, guards=[{'feature': 'front.blocked', 'forbid': ['forwad']}])
    ros.wait_until(lambda: rig.bridge.poll() is not None)
    assert rig.bridge.returncode == REFUSED and not rig.commands
    assert (
        "guards[0].forbid[0]: unknown action 'forwad'; expected one of: forward"
        in rig.bridge.output
    )


def test_a_goal_that_is_sent_once_and_a_camera_give_readings_and_a_bad_image_a_stop(ros):
    goal = {'topic': 'goal_pose', 'type': 'geometry_msgs/PoseStamped', 'relative': 'distance'}
    ball = {'topic': 'image', 'type': 'sensor_msgs/Image', 'blob': 'x', 'color': 'red'}
    sections = {'odometry': 'odom', 'sensors': {'goal_pose': {'latched': True}}}
    rig = Rig(ros, features={'goal': goal, 'ball': ball}, **sections)
    odometry, target = Odometry(child_frame_id='base_link'), PoseStamped()
    odometry.header.frame_id = target.header.frame_id = 'odom'
    odometry.pose.pose.position.x, target.pose.position.x = 1.0, 4.0
    image = Image(height=1, width=2, step=6, encoding='bgr8', data=[9, 9, 9, 0, 0, 200])
    wheels, camera = ros.publisher('odom', Odometry), ros.publisher('image', Image)
    ros.node.create_timer(0.03, lambda: wheels.publish(odometry) or camera.publish(image))
    rviz = ros.publisher('goal_pose', PoseStamped, subscribers=2)
    rig.stands('goal_pose is stale: no message yet')
    rviz.publish(target)
    assert rig.drive()[-1]['readings'] == 'goal=3.0 ball=0.5'
    image.encoding = '8UC3'
    rig.stands("image: unknown encoding '8UC3'")
