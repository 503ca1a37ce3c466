from math import inf, pi

import numpy as np
import pytest
from robot_files import link, message, place

from clrl_ros.errors import InputError
from clrl_ros.robot.measures.box import BoxRange
from clrl_ros.robot.sensing.frames import Frames
from clrl_ros.robot.sensing.sample import Sample, Sensor

AHEAD = BoxRange((0, 3), (-0.5, 0.5), (0.05, 1))


def cloud(points, kind='<f4', height=1, padding=0, frame='base_link'):
    layout = np.dtype([('ring', 'u2'), ('z', kind), ('x', kind), ('y', kind)])
    packed = np.zeros(len(points), layout)
    packed['x'], packed['y'], packed['z'] = np.reshape(points, (-1, 3)).T
    rows = np.pad(packed.view(np.uint8).reshape(height, -1), [(0, 0), (0, padding)])
    datatypes = {'u2': 4, 'f4': 7, 'f8': 8}
    fields = [
        message(name=name, offset=offset, datatype=datatypes[item.str[1:]])
        for name, (item, offset) in layout.fields.items()
    ]
    sizes = {'point_step': layout.itemsize, 'row_step': rows.shape[1], 'height': height}
    own = {'fields': fields, 'is_bigendian': kind[0] == '>', 'data': rows.tobytes()}
    return place(frame, 1.0, width=len(points) // height, **sizes, **own)


@pytest.mark.parametrize('seed', range(12))
def test_the_nearest_point_in_the_box_is_found_in_any_layout(seed):
    rng = np.random.default_rng(seed)
    points = rng.uniform(-2, 2, (120, 3))
    points[rng.random(120) < 0.2] = np.nan
    x, y, z = points.T
    inside = points[(x >= 0) & (abs(y) <= 0.5) & (z >= 0.05) & (z <= 1)]
    layout = rng.choice(['<f4', '>f4', '<f8']), rng.choice([1, 4]).item(), rng.integers(9)
    nearest = np.linalg.norm(inside, axis=1).min(initial=inf)
    assert AHEAD.read(Sample(cloud(points, *layout))) == pytest.approx(nearest)


def test_a_cameras_points_are_placed_by_tf_so_the_floor_is_left_out():
    floor, wall, frames = (0, 0.3, 0.4), (0, 0, 2), Frames()
    seen = cloud([floor, wall], frame='camera_optical_frame')
    with pytest.raises(InputError, match="no transform places 'camera_optical_frame'"):
        AHEAD.read(Sample(seen, frames=frames))
    turn = {'roll': -pi / 2, 'yaw': -pi / 2}
    frames.add(link('base_link', 'camera_optical_frame', z=0.3, **turn), is_static=True)
    assert AHEAD.read(Sample(seen, frames=frames)) == pytest.approx(2)


def test_an_empty_cloud_is_clear_and_a_blind_one_is_not():
    assert AHEAD.read(Sample(cloud([]))) == inf
    blind = cloud([(np.nan,) * 3])
    with pytest.raises(InputError, match='no valid point'):
        AHEAD.read(Sample(blind))
    assert AHEAD.read(Sample(blind, Sensor(nan_is_clear=True))) == inf


@pytest.mark.parametrize(
    ('name', 'value', 'cause'),
    [
        ('data', b'\0' * 20, 'truncated: 20 bytes of 28'),
        ('fields', [], 'no field x'),
        ('point_step', 8, 'past its point_step'),
        ('width', 10**9, 'past the limit'),
    ],
)
def test_a_bad_cloud_is_named(name, value, cause):
    bad = cloud([(1, 0, 0.5)] * 2)
    setattr(bad, name, value)
    with pytest.raises(InputError, match=cause):
        AHEAD.read(Sample(bad))


@pytest.mark.parametrize('seed', range(4))
def test_any_damaged_cloud_gives_a_range_or_an_error(seed):
    rng, ranges = np.random.default_rng(seed), []
    for _ in range(200):
        bad = cloud(np.ones((12, 3)), height=3)
        bad.data = rng.bytes(len(bad.data) - rng.choice([0, 0, 0, 5]))
        places = [(bad, name) for name in ('width', 'height', 'point_step', 'row_step')]
        places += [(field, name) for field in bad.fields for name in ('offset', 'datatype')]
        for index in rng.integers(len(places), size=rng.integers(3)):
            setattr(*places[index], int(rng.choice([0, 1, 2, 7, 8, 13, 2**32 - 1])))
        try:
            ranges.append(BoxRange((0, 9)).read(Sample(bad)))
        except InputError:
            continue
    assert len(ranges) > 40 and all(value > 0 for value in ranges)
