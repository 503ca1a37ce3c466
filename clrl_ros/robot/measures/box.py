"""`box`: the nearest point of a `PointCloud2` within a box on the robot."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clrl_ros import limits
from clrl_ros.errors import InputError, listed, quoted
from clrl_ros.robot.file.json_schema import PAIR, mapping
from clrl_ros.robot.file.measure_entry import MeasureEntry
from clrl_ros.robot.message_types import frame_of
from clrl_ros.robot.sensing.measure import Measure, Measured
from clrl_ros.robot.sensing.sample import Sample

_FLOATS = {7: 'f4', 8: 'f8'}  # by the `datatype` of a PointField
_Points = NDArray[np.float32]


@dataclass(frozen=True)
class BoxRange(Measure):
    """In metres from the sensor. The box is in the robot's frame, and open where it has no ends."""

    x: tuple[float, float] | None = None
    y: tuple[float, float] | None = None
    z: tuple[float, float] | None = None

    keys = {'box': mapping(x=PAIR, y=PAIR, z=PAIR)}
    needs_tf = True

    @classmethod
    def parse(cls, entry: MeasureEntry) -> Measure:
        entry.require_type('box', 'sensor_msgs/msg/PointCloud2')
        return cls(**entry.intervals('box'))

    def read(self, sample: Sample) -> Measured:
        """`inf` if the box is empty."""
        points, squares = sample.shared(_on_robot)
        inside = squares > 0
        for values, ends in zip(points, (self.x, self.y, self.z)):
            if ends:
                inside &= values >= ends[0]
                inside &= values <= ends[1]
        return math.sqrt(squares[inside].min(initial=np.inf))


def _on_robot(sample: Sample) -> tuple[_Points, _Points]:
    """The points' x, y and z as rows, and the squares of their ranges: NaN or 0 if not valid."""
    cloud, sensor, frame = sample.message, sample.sensor, frame_of(sample.message)
    mount = sample.frames.mount(cloud, sensor.timeout)
    if frame in sample.frames.unplaced and 'optical' in frame:
        raise InputError(f'no transform places {quoted(frame)}, whose z points ahead; publish tf')
    with np.errstate(all='ignore'):
        points = _coordinates(cloud)
        squares = np.einsum('ij,ij->j', points, points)
        if squares.size and not (squares > 0).any():
            is_clear = sensor.zero_is_clear if (squares == 0).any() else sensor.nan_is_clear
            if not is_clear:
                raise InputError('the cloud has no valid point; see zero_is_clear and nan_is_clear')
        points = mount.matrix().astype(np.float32) @ points
        points += np.array(mount.origin, np.float32)[:, None]
    return points, squares


def _coordinates(cloud: Any) -> _Points:
    height, width, size = cloud.height, cloud.width, cloud.point_step
    if height * width > limits.POINTS:
        raise InputError(f'{height * width:,} points is past the limit of {limits.POINTS:,}')
    if not height * width:
        return np.empty((3, 0), np.float32)
    row_size = max(cloud.row_step, width * size)  # Some drivers leave row_step at 0.
    if len(cloud.data) < (needed := (height - 1) * row_size + width * size):
        raise InputError(f'the cloud is truncated: {len(cloud.data):,} bytes of {needed:,}')
    fields = {field.name: field for field in cloud.fields}
    points = np.empty((3, height, width), np.float32)
    for values, name in zip(points, 'xyz'):
        if name not in fields or fields[name].datatype not in _FLOATS:
            raise InputError(f'the cloud has no field {name} of floats, only: {listed(fields)}')
        field = fields[name]
        kind = np.dtype(('>' if cloud.is_bigendian else '<') + _FLOATS[field.datatype])
        if field.offset + kind.itemsize > size:
            raise InputError(f"the cloud's field {name} lies past its point_step of {size}")
        values[:] = np.ndarray((height, width), kind, cloud.data, field.offset, (row_size, size))
    return points.reshape(3, -1)
