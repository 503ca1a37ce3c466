import math
from math import inf, nan, pi

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from robot_files import message, quaternion, scan, wall_scan

from clrl_ros.robot.measures.angle import Angle
from clrl_ros.robot.measures.field import FieldValue
from clrl_ros.robot.measures.joint import JointValue
from clrl_ros.robot.measures.sector import SectorRange
from clrl_ros.robot.sensing.sample import Sample, Sensor

FRONT = SectorRange(-0.5, 0.5)


@pytest.mark.parametrize('beams', [24, 246, 247, 248, 360, 720])
def test_a_wall_is_the_same_at_any_number_of_beams(beams):
    sample = Sample(wall_scan(beams, 0.0, 1, bearing=0.0))
    assert FRONT.read(sample) == pytest.approx(0.4)
    assert SectorRange(1.0, 2.0).read(sample) == inf


@pytest.mark.parametrize(
    ('ranges', 'nearest'),
    [
        ([0, nan, inf, 2.0], 2.0),
        ([-inf, 2.0, 2.0, 2.0], -inf),
        ([0, nan, inf, 0], inf),
        ([0, nan, 0.05, 11.0], None),
        ([], None),
    ],
)
def test_ranges_follow_rep_117(ranges, nearest):
    assert FRONT.read(Sample(scan(ranges))) == nearest


def test_zero_is_invalid_even_where_the_least_range_is_zero():
    reading = scan([0, 0, 0, 2.0])
    reading.range_min = 0.0
    assert FRONT.read(Sample(reading)) == 2.0


def test_zero_or_nan_can_mean_that_nothing_is_in_range():
    assert FRONT.read(Sample(scan(0.0), Sensor(zero_is_clear=True))) == inf
    assert FRONT.read(Sample(scan(nan), Sensor(nan_is_clear=True))) == inf
    assert FRONT.read(Sample(scan(nan), Sensor(zero_is_clear=True))) is None


@pytest.mark.parametrize(('first', 'direction'), [(0, 1), (-pi, 1), (pi, -1), (2 * pi, -1)])
@pytest.mark.parametrize(
    ('ends', 'bearing'),
    [((-0.5, 0.5), 0), ((1, 2), pi / 2), ((2.6, -2.6), pi), ((2.6, 3.7), pi), ((-3.7, -2.6), pi)],
)
def test_a_sector_is_the_same_in_any_scan_layout(first, direction, ends, bearing):
    sector = SectorRange(*ends)
    assert sector.read(Sample(wall_scan(360, first, direction, bearing))) == pytest.approx(0.4)
    assert sector.read(Sample(wall_scan(360, first, direction, bearing + pi))) == inf


@settings(max_examples=60)
@given(st.integers(0, 10**6))
def test_a_sector_holds_just_the_beams_whose_angles_are_in_it(seed):
    rng = np.random.default_rng(seed)
    (first, start, end), count = rng.uniform(-6, 6, 3), rng.integers(1, 50)
    reading = scan(rng.uniform(1, 9, count), first, rng.uniform(-7, 7) / count)
    angles = reading.angle_min + reading.angle_increment * np.arange(count)
    width = end - start if end > start else (end - start) % math.tau
    inside = reading.ranges[(angles - start) % math.tau <= width]
    assert SectorRange(start, end).read(Sample(reading)) == min(inside, default=None)


def test_a_sector_outside_the_field_of_view_is_unknown():
    assert SectorRange(2.0, 3.0).read(Sample(scan(1.0))) is None


@settings(max_examples=40)
@given(*[st.floats(-3, 3)] * 2, st.floats(-1.5, 1.5), st.sampled_from([-1, 0.5, 2]))
def test_angles_are_those_that_made_the_quaternion(roll, yaw, pitch, scale):
    parts = {name: scale * part for name, part in quaternion(roll, pitch, yaw).items()}
    sample = Sample(message(orientation=parts))
    found = [Angle(('orientation',), angle).read(sample) for angle in ('roll', 'pitch', 'yaw')]
    assert found == pytest.approx([roll, pitch, yaw], abs=1e-6)


@pytest.mark.parametrize(
    'imu',
    [
        message(orientation=dict.fromkeys('xyzw', 0.0)),
        message(orientation=dict.fromkeys('xyzw', nan)),
        message(orientation={'x': 0, 'y': 0, 'z': 0, 'w': 1}, orientation_covariance=[-1] * 9),
    ],
)
def test_a_missing_orientation_is_unknown(imu):
    assert Angle(('orientation',), 'roll').read(Sample(imu)) is None


@pytest.mark.parametrize(
    ('names', 'positions', 'value'),
    [
        (['hip', 'knee'], [0.1, 0.7], 0.7),
        (['knee', 'hip'], [0.7, 0.1], 0.7),
        (['hip', 'knee'], [], None),
        (['hip', 'knee'], [0.1, nan], None),
        (['hip'], [0.1], None),
    ],
)
def test_joints_are_looked_up_by_name(names, positions, value):
    joints = Sample(message(name=names, position=positions))
    assert JointValue(('position',), 'knee', 'name').read(joints) == value


@pytest.mark.parametrize(
    ('data', 'value'),
    [
        (np.array([5, 6, 7], np.int16), 7),
        ([b'a', b'b', b'\2'], 2),
        ([1], None),
        ([0, 0, nan], None),
    ],
)
def test_an_indexed_field_gives_a_plain_value_or_unknown(data, value):
    assert FieldValue(('foot_force', 2)).read(Sample(message(foot_force=data))) == value


def test_an_infinite_field_is_a_value():
    assert FieldValue(('range',)).read(Sample(message(range=-inf))) == -math.inf
