"""What the robot publishes, as plain data with the fields of the ROS messages."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clrl_ros.worlds.legged.anatomy import JOINTS
from clrl_ros.worlds.legged.balls import BALL_COUNT
from clrl_ros.worlds.legged.simulation import Simulation

WORLD_FRAME, BODY_FRAME = 'odom', 'base_link'


class Message(dict[str, Any]):
    """Plain data whose fields can also be read as attributes, like those of a ROS message."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class SimulatedSensor(NamedTuple):
    """A topic's message type, and the function that takes a reading."""

    type: str
    read: Callable[[Simulation], Message]


def _stamp(simulation: Simulation) -> Message:
    seconds, milliseconds = divmod(round(simulation.time * 1000), 1000)
    return Message(sec=seconds, nanosec=milliseconds * 10**6)


def _header(simulation: Simulation, frame: str = BODY_FRAME) -> Message:
    return Message(stamp=_stamp(simulation), frame_id=frame)


def _vector(values: NDArray[np.float64]) -> Message:
    x, y, z = values.tolist()
    return Message(x=x, y=y, z=z)


def _orientation(simulation: Simulation) -> Message:
    w, x, y, z = simulation.physics.orientation.tolist()
    return Message(x=x, y=y, z=z, w=w)


def _joint_states(simulation: Simulation) -> Message:
    physics = simulation.physics
    return Message(
        header=_header(simulation),
        name=list(JOINTS),
        position=physics.angles.tolist(),
        velocity=physics.joint_speeds.tolist(),
        effort=physics.torques.tolist(),
    )


def _imu(simulation: Simulation) -> Message:
    return Message(
        header=_header(simulation),
        orientation=_orientation(simulation),
        angular_velocity=_vector(simulation.physics.rotation_rate),
        linear_acceleration=_vector(simulation.physics.acceleration),
    )


def _odom(simulation: Simulation) -> Message:
    physics = simulation.physics
    pose = Message(position=_vector(physics.position), orientation=_orientation(simulation))
    twist = Message(linear=_vector(physics.velocity), angular=_vector(physics.rotation_rate))
    return Message(
        header=_header(simulation, WORLD_FRAME),
        child_frame_id=BODY_FRAME,
        pose=Message(pose=pose),
        twist=Message(twist=twist),
    )


def _foot_contacts(simulation: Simulation) -> Message:
    return Message(data=list(map(int, simulation.physics.feet_touch())))


def _ball(index: int, simulation: Simulation) -> Message:
    physics = simulation.physics
    x, y = simulation.balls.seen_from(physics.position[:2], physics.yaw)[index].tolist()
    return Message(header=_header(simulation), point=Message(x=x, y=y, z=0.0))


CLOCK = SimulatedSensor('rosgraph_msgs/msg/Clock', lambda robot: Message(clock=_stamp(robot)))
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
SENSORS = BODY_SENSORS | BALL_SENSORS
