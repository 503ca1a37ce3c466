from importlib.util import find_spec

import pytest
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import UInt8MultiArray
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint
from visualization_msgs.msg import MarkerArray

pytestmark = pytest.mark.skipif(not find_spec('mujoco'), reason='needs mujoco')


def raise_joint(name):
    point = JointTrajectoryPoint(positions=[0.8], time_from_start=Duration(nanosec=10**8))
    return JointTrajectory(joint_names=[name], points=[point])


def test_it_walks_on_cmd_vel_is_drawn_and_resets(ros):
    simulator = ros.start('hexapod_sim', speed=2)
    odom, imu = ros.listen('odom', Odometry), ros.listen('imu', Imu)
    clock, drawings = ros.listen('/clock', Clock), ros.listen('markers', MarkerArray)
    ros.wait_until(lambda: odom and imu and clock and drawings)
    assert imu[-1].linear_acceleration.z == pytest.approx(9.81, abs=0.5)
    assert [marker.ns for marker in drawings[0].markers] == ['body', 'legs', 'feet', 'balls']

    cmd_vel = ros.publisher('cmd_vel', Twist)
    timer = ros.node.create_timer(0.1, lambda: cmd_vel.publish(Twist(linear=Vector3(x=0.25))))
    ros.wait_until(lambda: odom[-1].pose.pose.position.x > 0.2)
    ros.wait_until(lambda: drawings[-1].markers[0].pose.position.x > 0.2)
    timer.cancel()
    assert ros.call('reset', Trigger).success
    ros.wait_until(lambda: odom[-1].pose.pose.position.x < 0.19)
    times = [(message.clock.sec, message.clock.nanosec) for message in clock]
    assert times == sorted(set(times))
    assert simulator.stop() == 0


def test_it_outlives_a_bad_trajectory_follows_a_good_one_and_can_lose_a_leg(ros):
    simulator = ros.start('hexapod_sim', speed=2)
    joints = ros.listen('joint_states', JointState)
    contacts = ros.listen('foot_contacts', UInt8MultiArray)
    trajectories = ros.publisher('joint_trajectory', JointTrajectory)
    ros.wait_until(
        lambda: trajectories.publish(raise_joint('tail')) or "joint 'tail'" in simulator.output
    )
    trajectories.publish(raise_joint('lm_lift'))
    ros.wait_until(lambda: contacts and list(contacts[-1].data) == [1, 0, 1, 1, 1, 1])
    ros.wait_until(lambda: joints and joints[-1].position[joints[-1].name.index('lm_lift')] > 0.7)

    refusal = ros.set_parameter('hexapod_sim', 'disabled_leg', 'tail')
    assert not refusal.successful
    assert 'expected one of: none, lf' in refusal.reason
    assert ros.set_parameter('hexapod_sim', 'disabled_leg', 'lm').successful
    ros.wait_until(lambda: not any(joints[-1].effort[3:6]))
