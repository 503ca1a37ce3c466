"""Robot files and messages for tests."""

import math
from types import SimpleNamespace

import numpy as np
import yaml

TWIST = 'geometry_msgs/msg/Twist'
SCAN = 'sensor_msgs/msg/LaserScan'
POSE = 'geometry_msgs/msg/PoseStamped'
BOOL = 'std_msgs/msg/Bool'
FLOAT = 'std_msgs/msg/Float64'
BLOCKED = {'topic': 'scan', 'type': SCAN, 'sector': [-0.5, 0.5], 'below': 0.5}
PATH = 'trajectory_msgs/msg/JointTrajectory'
_BENT = {'positions': [1.0, 1.0], 'time_from_start': {'sec': 1}}
LEGS = {
    'topic': 'legs',
    'type': PATH,
    'repeat': False,
    'message': {'joint_names': ['hip', 'knee'], 'points': [_BENT]},
}
ROVER = {
    'period': 0.2,
    'features': {'front.blocked': BLOCKED},
    'actions': {
        'forward': {'topic': 'cmd_vel', 'type': TWIST, 'message': {'linear': {'x': 0.2}}},
        'left': {'topic': 'cmd_vel', 'type': TWIST, 'message': {'angular': {'z': 0.8}}},
    },
    'stop': [{'topic': 'cmd_vel', 'type': TWIST, 'message': {}}],
}


def write_robot(folder, **sections):
    """Write the rover's file with some sections replaced; None leaves one out."""
    data = {name: value for name, value in {**ROVER, **sections}.items() if value is not None}
    path = folder / 'robot.yaml'
    path.write_text(yaml.safe_dump(data, sort_keys=False))
    return path


def message(stamp=None, /, **fields):
    """A message as plain attributes; mappings inside become messages too."""
    if stamp is not None:
        fields['header'] = {'stamp': {'sec': int(stamp), 'nanosec': round(stamp % 1 * 1e9)}}
    return SimpleNamespace(
        **{name: message(**v) if isinstance(v, dict) else v for name, v in fields.items()}
    )


def scan(ranges, first=-0.4, increment=0.2, stamp=None):
    """A LaserScan; one number stands for four beams straight ahead."""
    ranges = [ranges] * 4 if isinstance(ranges, float) else ranges
    return message(
        stamp,
        ranges=np.array(ranges, np.float32),
        angle_min=float(np.float32(first)),
        angle_increment=float(np.float32(increment)),
        range_min=0.1,
        range_max=10.0,
    )


def quaternion(roll=0.0, pitch=0.0, yaw=0.0):
    """The quaternion of a roll about x, then a pitch about y, then a yaw about z."""
    from scipy.spatial.transform import Rotation

    return dict(zip('xyzw', Rotation.from_euler('xyz', [roll, pitch, yaw]).as_quat().tolist()))


def wall_scan(beams, first, direction, bearing):
    """A full turn of beams, with a short wall 0.4 m away at `bearing`."""
    increment = direction * math.tau / beams
    offsets = first + increment * np.arange(beams) - bearing
    facing = np.cos(offsets) > math.cos(0.3)
    return scan(np.where(facing, 0.4 / np.cos(offsets), np.inf), first, increment)


def place(frame, stamp, /, **fields):
    """A stamped message in a frame."""
    made = message(stamp, **fields)
    made.header.frame_id = frame
    return made


def pose(x, y, yaw):
    """The fields of a Pose on the floor."""
    return {'position': {'x': x, 'y': y, 'z': 0.0}, 'orientation': quaternion(yaw=yaw)}


def link(parent, child, stamp=1.0, x=0.0, y=0.0, z=0.0, **angles):
    """A TFMessage with one transform."""
    transform = {'rotation': quaternion(**angles), 'translation': {'x': x, 'y': y, 'z': z}}
    return message(transforms=[place(parent, stamp, child_frame_id=child, transform=transform)])
