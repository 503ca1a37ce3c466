"""Time each kind of measure on real rclpy messages, small and large: python benchmarks/measures.py

Each figure is the median time of `RobotTask.receive`, from a message to its features.
"""

import io
import sys
import tempfile
import time
from array import array
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.robot.message_types import build_message, installed_fields
from clrl_ros.robot.task import RobotTask

sys.path.append(str(Path(__file__).resolve().parents[1] / 'test'))
from robot_files import link, write_robot

RNG = np.random.default_rng(0)
IMAGE, JPEG = 'sensor_msgs/msg/Image', 'sensor_msgs/msg/CompressedImage'
CLOUD, POSE = 'sensor_msgs/msg/PointCloud2', 'geometry_msgs/msg/PoseStamped'
ODOMETRY, JOINTS = 'nav_msgs/msg/Odometry', 'sensor_msgs/msg/JointState'


def show(title, kind, data, measures, **sections):
    features = {f'f{n}': {'topic': 'in', 'type': kind, **m} for n, m in enumerate(measures)}
    with tempfile.TemporaryDirectory() as folder:
        path = write_robot(Path(folder), features=features, **sections)
        task = RobotTask(load_robot(path, installed_fields))
    task.frames.add(link('base_link', 'camera', z=0.3, roll=-1.5, yaw=-1.5), is_static=True)
    task.frames.add(link('map', 'odom', 0, x=1.0), is_static=False)
    task.frames.add(link('odom', 'base_link', 0, x=1.0, yaw=1.0), is_static=False)
    topic, message, times = 'in', build_message(kind, data), []
    if 'odometry' in sections:
        task.receive(topic, message, 0.0)
        topic, message = 'odom', build_message(ODOMETRY, {'header': {'frame_id': 'odom'}})
    for count in range(1, 60):
        began = time.perf_counter()
        task.receive(topic, message, count * 1e-3)
        times.append(1e3 * (time.perf_counter() - began))
    assert not task.unknown(), task.unknown()
    print(f'{title}: {median(times):.3g} ms')


def raw(pixels, encoding):
    size = {'height': len(pixels), 'width': pixels.shape[1], 'step': pixels[0].nbytes}
    return {'encoding': encoding, 'data': array('B', pixels.tobytes()), **size}


def time_images(width, height):
    """A grainy picture with a large red patch, and red specks all over."""
    picture = RNG.normal(120, 8, (height, width, 3)).astype(np.uint8)
    picture[height // 4 : height // 2, width // 4 : width // 2] = 200, 30, 30
    picture[RNG.random((height, width)) < 0.01] = 200, 30, 30
    file, size = io.BytesIO(), f'{width} x {height}'
    Image.fromarray(picture).save(file, 'JPEG', quality=80)
    blob = [{'blob': name, 'color': 'red'} for name in ('x', 'y', 'size')]
    three = [{'blob': 'x', 'color': color} for color in ('red', 'green', 'blue')]
    show(f'A blob, {size} rgb8', IMAGE, raw(picture, 'rgb8'), blob)
    show(f'Three colours, {size} rgb8', IMAGE, raw(picture, 'rgb8'), three)
    show(
        f'A blob, {size} JPEG', JPEG, {'format': 'jpeg', 'data': array('B', file.getvalue())}, blob
    )
    depths = RNG.integers(0, 4000, (height, width), np.uint16) * (RNG.random((height, width)) < 0.9)
    show(f'The nearest depth, {size}', IMAGE, raw(depths, '16UC1'), [{'region': {}}])


def time_cloud(count):
    points = RNG.uniform(-3, 3, (count, 8)).astype(np.float32)
    points[RNG.random(count) < 0.1] = np.nan
    fields = [{'name': name, 'offset': 4 * n, 'datatype': 7} for n, name in enumerate('xyz')]
    cloud = {
        'header': {'frame_id': 'camera'},
        'fields': fields,
        'data': array('B', points.tobytes()),
    }
    cloud |= {'height': 1, 'width': count, 'point_step': 32, 'row_step': 32 * count}
    boxes = [{'box': {'x': [0, 2], 'y': [y, y + 1], 'z': [0.1, 1]}} for y in (-0.5, 0.5, -1.5)]
    show(f'A box, {count:,} points', CLOUD, cloud, boxes[:1])
    show(f'Three boxes, {count:,} points', CLOUD, cloud, boxes)


def time_places():
    goal = {'header': {'frame_id': 'map'}, 'pose': {'position': {'x': 3.0}}}
    both = [{'relative': 'bearing'}, {'relative': 'distance'}]
    show("A goal's bearing and distance, by tf", POSE, goal, both)
    latched = {'in': {'latched': True}}
    show('The same, at each odometry message', POSE, goal, both, odometry='odom', sensors=latched)


def time_lists(count):
    names = [f'joint{n}' for n in range(count)]
    state = {'name': names, 'position': RNG.random(count).tolist()}
    show(f'{count} joints', JOINTS, state, [{'joint': name} for name in names])
    show(f'Any of {count} items', JOINTS, state, [{'field': 'position[*]', 'above': 2}])


if __name__ == '__main__':
    for width, height in [(640, 480), (1920, 1080)]:
        time_images(width, height)
    for count in (30_000, 300_000):
        time_cloud(count)
    time_places()
    for count in (12, 120):
        time_lists(count)
