"""What the rover publishes."""

import math
from array import array
from typing import TYPE_CHECKING

import numpy as np

from clrl_ros.worlds.rover.camera import BEARINGS, HEIGHT, WIDTH
from clrl_ros.worlds.simulated.messages import WORLD_FRAME, Message, header, odometry, vector
from clrl_ros.worlds.simulated.simulator import SimulatedSensor

if TYPE_CHECKING:
    from clrl_ros.worlds.rover.simulation import RoverSimulation

_BEAMS, _RANGE_MIN, _RANGE_MAX = 360, 0.12, 3.5
_ANGLES = np.arange(_BEAMS) * math.tau / _BEAMS
_RANGE_NOISE, _LOST_BEAMS = 0.01, 0.01  # m, and a share
_FIVE_HZ = 5  # ticks


def pose(x: float, y: float, yaw: float) -> Message:
    """A `Pose` on the floor."""
    turn = vector((0, 0, math.sin(yaw / 2), math.cos(yaw / 2)))
    return Message(position=vector((x, y, 0)), orientation=turn)


def _scan(rover: 'RoverSimulation') -> Message:
    """A beam that is lost, too near or too far is NaN, as from a TurtleBot 3's LDS-02."""
    ranges = rover.room.ranges(rover.position, rover.yaw + _ANGLES)
    ranges += rover.chance.normal(0, _RANGE_NOISE * rover.noise, _BEAMS)
    is_lost = rover.chance.random(_BEAMS) < _LOST_BEAMS * rover.noise
    ranges[is_lost | (ranges < _RANGE_MIN) | (ranges > _RANGE_MAX)] = np.nan
    return Message(
        header=header(rover.time),
        angle_min=0.0,
        angle_max=_ANGLES.item(-1),
        angle_increment=_ANGLES.item(1),
        range_min=_RANGE_MIN,
        range_max=_RANGE_MAX,
        ranges=array('f', ranges.astype(np.float32).tobytes()),
    )


def _odom(rover: 'RoverSimulation') -> Message:
    speed, turn_rate = rover.measured_velocity
    return odometry(rover.time, pose(*rover.reckoned), (speed, 0, 0), (0, 0, turn_rate))


def _goal(rover: 'RoverSimulation') -> Message:
    x, y = rover.goal
    return Message(header=header(rover.time, WORLD_FRAME), pose=pose(x, y, 0.0))


def _image(rover: 'RoverSimulation') -> Message:
    walls = rover.room.ranges(rover.position, rover.yaw + BEARINGS)
    picture = rover.camera.picture(walls, rover.balls.seen_from(rover.position, rover.yaw))
    layout = {'height': HEIGHT, 'width': WIDTH, 'step': 3 * WIDTH, 'is_bigendian': 0}
    data = array('B', picture.tobytes())
    return Message(header=header(rover.time), encoding='rgb8', data=data, **layout)


_BASE = {
    'odom': SimulatedSensor('nav_msgs/msg/Odometry', _odom),
    'scan': SimulatedSensor('sensor_msgs/msg/LaserScan', _scan, _FIVE_HZ),
    'bumper': SimulatedSensor('std_msgs/msg/Bool', lambda rover: Message(data=rover.is_touching)),
}
GOAL_SENSORS = {'goal_pose': SimulatedSensor('geometry_msgs/msg/PoseStamped', _goal, 0), **_BASE}
CAMERA_SENSORS = {
    **_BASE,
    'camera/image_raw': SimulatedSensor('sensor_msgs/msg/Image', _image, _FIVE_HZ),
    'stage': SimulatedSensor('std_msgs/msg/Int32', lambda rover: Message(data=rover.balls.stage)),
}
