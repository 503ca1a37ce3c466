"""What a legged robot publishes."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from clrl_ros.worlds.simulated.balls import BALL_COUNT
from clrl_ros.worlds.simulated.messages import Message, header, odometry, vector
from clrl_ros.worlds.simulated.simulator import SimulatedSensor

if TYPE_CHECKING:
    from clrl_ros.worlds.legged.hexapod import HexapodSimulation
    from clrl_ros.worlds.legged.simulation import LeggedSimulation

# The usual noise, in the units of each message.
_ANGLE, _JOINT_SPEED = 0.003, 0.05
_QUATERNION, _ROTATION_RATE = 0.004, 0.02
_VELOCITY, _ACCELERATION = 0.02, 0.1


def _orientation(robot: 'LeggedSimulation') -> Message:
    quaternion = robot.physics.orientation
    if robot.noise:
        quaternion = robot.noisy(quaternion, _QUATERNION)
        quaternion /= np.linalg.norm(quaternion)
    w, x, y, z = quaternion.tolist()
    return vector((x, y, z, w))


def _joint_states(robot: 'LeggedSimulation') -> Message:
    physics = robot.physics
    return Message(
        header=header(robot.time),
        name=list(physics.joints),
        position=robot.noisy(physics.angles, _ANGLE).tolist(),
        velocity=robot.noisy(physics.joint_speeds, _JOINT_SPEED).tolist(),
        effort=physics.torques.tolist(),
    )


def _imu(robot: 'LeggedSimulation') -> Message:
    return Message(
        header=header(robot.time),
        orientation=_orientation(robot),
        orientation_covariance=[0.0] * 9,
        angular_velocity=vector(robot.noisy(robot.physics.rotation_rate, _ROTATION_RATE)),
        linear_acceleration=vector(robot.noisy(robot.physics.acceleration, _ACCELERATION)),
    )


def _odom(robot: 'LeggedSimulation') -> Message:
    physics = robot.physics
    pose = Message(position=vector(physics.position), orientation=_orientation(robot))
    angular = robot.noisy(physics.rotation_rate, _ROTATION_RATE)
    return odometry(robot.time, pose, robot.noisy(physics.velocity, _VELOCITY), angular)


def _foot_contacts(robot: 'LeggedSimulation') -> Message:
    return Message(data=list(map(int, robot.physics.feet_touch())))


def _ball(index: int, robot: 'HexapodSimulation') -> Message:
    physics = robot.physics
    x, y = robot.balls.seen_from(physics.position[:2], physics.yaw)[index].tolist()
    return Message(header=header(robot.time), point=vector((x, y, 0.0)))


BODY_SENSORS = {
    'joint_states': SimulatedSensor('sensor_msgs/msg/JointState', _joint_states),
    'imu': SimulatedSensor('sensor_msgs/msg/Imu', _imu),
    'odom': SimulatedSensor('nav_msgs/msg/Odometry', _odom),
    'odometer': SimulatedSensor('std_msgs/msg/Float64', lambda robot: Message(data=robot.odometer)),
    'foot_contacts': SimulatedSensor('std_msgs/msg/UInt8MultiArray', _foot_contacts),
    'body_contact': SimulatedSensor(
        'std_msgs/msg/Bool', lambda robot: Message(data=robot.body_contact)
    ),
}
BALL_SENSORS = {
    'stage': SimulatedSensor('std_msgs/msg/Int32', lambda robot: Message(data=robot.balls.stage)),
    **{
        f'ball{index + 1}': SimulatedSensor('geometry_msgs/msg/PointStamped', partial(_ball, index))
        for index in range(BALL_COUNT)
    },
}
