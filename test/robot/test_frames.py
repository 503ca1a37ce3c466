import math

import numpy as np
import pytest
from robot_files import link, place, scan, wall_scan

from clrl_ros.errors import InputError
from clrl_ros.robot.measures.sector import SectorRange
from clrl_ros.robot.sensing.frames import Frames
from clrl_ros.robot.sensing.pose import RigidPose
from clrl_ros.robot.sensing.sample import Sample, Sensor


def scan_in(frame, reading=None, stamp=1.0):
    return place(frame, stamp, **vars(reading or scan(1.0)))


@pytest.mark.parametrize('seed', range(20))
def test_a_wall_is_in_the_same_sector_however_the_lidar_is_mounted(seed):
    rng, frames = np.random.default_rng(seed), Frames()
    (plate, laser, wall), direction = rng.uniform(-3, 3, 3), rng.choice([1, -1])
    frames.add(link('odom', 'r1/base_link', yaw=1.0), is_static=False)
    frames.add(link('r1/base_link', 'plate', yaw=plate), is_static=False)
    frames.add(link('plate', '/laser', yaw=laser, roll=math.pi * (direction < 0)), is_static=True)
    reading = wall_scan(360, -math.pi, 1, direction * (wall - plate - laser))
    sample = Sample(scan_in('laser', reading), Sensor(0.5), frames)
    assert SectorRange(wall - 0.1, wall + 0.1).read(sample) == pytest.approx(0.4, abs=1e-3)
    assert SectorRange(wall + 0.4, wall - 0.4).read(sample) == math.inf


def test_the_file_may_name_a_frame_on_another_branch():
    frames = Frames('body')
    frames.add(link('root', 'body', yaw=0.5), True)
    frames.add(link('root', 'laser', yaw=2.0), True)
    assert frames.mount(scan_in('laser'), 0.5).yaw() == pytest.approx(1.5)


def test_with_no_tf_the_lidars_frame_serves_unless_tf_is_awaited():
    frames = Frames()
    assert (frames.mount(scan_in('laser'), 0.5), frames.unplaced) == (RigidPose(), {'laser'})
    frames.awaited = 'tf is published'
    with pytest.raises(InputError, match="from 'laser' to base_link .*`frame: laser`"):
        frames.mount(scan_in('laser'), 0.5)


@pytest.mark.parametrize(
    ('links', 'cause'),
    [
        ([link('plate', 'laser')], 'no transform leads'),
        ([link('plate', 'laser'), link('laser', 'plate')], 'no transform leads'),
        ([link('base_link', 'laser', 0.1), link('base_link', 'laser', 0.2, yaw=1)], 'stale'),
        ([link('base_link', 'laser', pitch=1.5)], 'level plane'),
    ],
)
def test_a_lidar_that_tf_cannot_place_is_named(links, cause):
    frames = Frames()
    for transforms in links:
        frames.add(transforms, is_static=False)
    with pytest.raises(InputError, match=cause):
        SectorRange(-1, 1).read(Sample(scan_in('laser'), Sensor(0.5), frames))
