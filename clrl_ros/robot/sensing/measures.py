"""One value taken from a message: a field, a joint, an angle or a scan sector. None is unknown."""

import math
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import tau
from typing import Any

import numpy as np

from clrl_ros.protocol.transition import Floats
from clrl_ros.robot.sensing.blind_zone import DEGREES, BlindZone
from clrl_ros.robot.sensing.field_path import getter
from clrl_ros.robot.sensing.frames import Mount
from clrl_ros.yaml_file import Key

Measured = float | None
ANGLES = {'roll': math.pi, 'pitch': math.pi / 2, 'yaw': math.pi}
"""The largest size that each angle can have, in rad."""
_CLEAR = 1e300  # sorts after any return and before an invalid beam, so one argmin does it all
_MOST_TURNS = 8  # a scan that claims more is malformed
_EDGE = 1e-5  # rad; a beam on the edge of a sector belongs to it, whatever float32 makes of it


@dataclass
class Lidar:
    """What is known of a topic's scans besides the message at hand. An unknown mount is None."""

    zero_is_clear: bool = False
    nan_is_clear: bool = False
    mount: Mount | None = Mount()
    blind_zones: dict[float, BlindZone] = field(default_factory=dict)


class Sample:
    """A message, with the work that its measures share."""

    def __init__(self, message: Any, lidar: Lidar | None = None) -> None:
        self.message = message
        self.lidar = lidar or Lidar()
        self._hidden: dict[float, Floats | None] = {}

    @cached_property
    def _raw(self) -> Floats:
        with np.errstate(invalid='ignore'):  # drivers send signalling NaNs
            return np.array(self.message.ranges, float)

    @cached_property
    def _readable(self) -> Floats:
        """A scan's ranges by REP 117, with _CLEAR for no return and inf for an invalid beam."""
        scan, raw = self.message, self._raw
        valid = ((raw >= scan.range_min) & (raw <= scan.range_max) & (raw != 0)) | np.isinf(raw)
        return np.where(valid, np.minimum(raw, _CLEAR), np.inf)

    @cached_property
    def ranges(self) -> Floats:
        """The same, with _CLEAR also for what this lidar gives in place of no return."""
        ranges = self._readable
        if self.lidar.zero_is_clear:
            ranges = np.where(self._raw == 0, _CLEAR, ranges)
        if self.lidar.nan_is_clear:
            ranges = np.where(np.isnan(self._raw), _CLEAR, ranges)
        return ranges

    def hidden(self, near: float) -> Floats | None:
        """For each degree, the last range of a thing that was within `near` and is unreadable."""
        if near not in self._hidden:
            scan, zones = self.message, self.lidar.blind_zones
            if near not in zones:
                zones[near] = BlindZone(near)
            layout = scan.angle_min, scan.angle_increment
            self._hidden[near] = zones[near].update(self._readable, *layout, scan.range_min)
        return self._hidden[near]


@dataclass(frozen=True)
class _AtPath:
    path: Key

    @cached_property
    def _get(self) -> Any:
        return getter(self.path)


@dataclass(frozen=True)
class FieldValue(_AtPath):
    """The value at a path. A text counts as its place among `texts`, or as -1."""

    texts: tuple[str, ...] = ()

    def read(self, sample: Sample) -> Measured:
        """Unknown where an array is too short, or the value is NaN."""
        try:
            value = self._get(sample.message)
        except IndexError:
            return None
        if type(value) is not float:
            if isinstance(value, str):
                return self.texts.index(value) if value in self.texts else -1
            value = float(value[0] if isinstance(value, bytes) else value)
        return value if value == value else None


@dataclass(frozen=True)
class JointValue(_AtPath):
    """The item of an array that stands where a joint's name does in the message's list of names."""

    joint: str
    names: str

    def read(self, sample: Sample) -> Measured:
        """Unknown where the joint is missing, or its value is missing or NaN."""
        try:
            index = getattr(sample.message, self.names).index(self.joint)
            value = float(self._get(sample.message)[index])
        except (IndexError, ValueError):
            return None
        return value if value == value else None


@dataclass(frozen=True)
class Angle(_AtPath):
    """Roll, pitch or yaw of a quaternion, about the fixed axes x, y and z (REP 103), in rad."""

    angle: str

    def read(self, sample: Sample) -> Measured:
        """Unknown for a quaternion of zeros or NaN, and for an IMU that says it has none."""
        try:
            quaternion = self._get(sample.message)
        except IndexError:
            return None
        x, y, z, w = quaternion.x, quaternion.y, quaternion.z, quaternion.w
        norm = x * x + y * y + z * z + w * w
        covariance = getattr(sample.message, 'orientation_covariance', (0,))
        if not 1e-12 < norm < math.inf or covariance[0] == -1:
            return None
        if self.angle == 'roll':
            return math.atan2(2 * (w * x + y * z), w * w - x * x - y * y + z * z)
        if self.angle == 'yaw':
            return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
        return math.asin(max(-1.0, min(1.0, 2 * (w * y - z * x) / norm)))


@dataclass(frozen=True)
class SectorRange:
    """The nearest return of a scan, in metres from the lidar.

    The sector runs counter-clockwise from `start` to `end` (rad), in the robot's frame. A thing
    that was within `near` keeps its last range while its beams are unreadable.
    """

    start: float
    end: float
    near: float = 0.0

    def read(self, sample: Sample) -> Measured:
        """Unknown where the sector holds no valid beam, or the lidar's mount is unknown."""
        scan, mount = sample.message, sample.lidar.mount
        if mount is None or not math.isfinite(scan.angle_min + scan.angle_increment):
            return None
        nearest = self._least(sample.ranges, scan.angle_min, scan.angle_increment, mount)
        if self.near > 0 and (hidden := sample.hidden(self.near)) is not None:
            nearest = min(nearest, self._least(hidden, 0.0, tau / DEGREES, mount))
        return None if nearest == math.inf else math.inf if nearest == _CLEAR else nearest

    def _least(self, ranges: Floats, first: float, increment: float, mount: Mount) -> float:
        layout = mount.yaw + mount.direction * first, mount.direction * increment, len(ranges)
        least = math.inf
        for beams in _beams(self.start, self.end, *layout):
            run = ranges[beams]
            least = min(least, run.item(run.argmin()))
        return least


@lru_cache(maxsize=1024)
def _beams(start: float, end: float, first: float, increment: float, count: int) -> list[slice]:
    """The runs of beams within a sector, one for each turn in which the scan meets it."""
    width = (end - start if end > start else (end - start) % tau) + 2 * _EDGE
    step = abs(increment) or 1e-12
    if step * count >= _MOST_TURNS * tau:
        return []
    # How far the scan turns, in its own direction, from its first beam to enter the sector.
    entry = ((start - first if increment >= 0 else first - end) - _EDGE) % tau - tau
    runs = []
    while entry < step * count:
        low, high = max(math.ceil(entry / step), 0), math.floor((entry + width) / step) + 1
        if low < min(high, count):
            runs.append(slice(low, high))
        entry += tau
    return runs


Measure = FieldValue | JointValue | Angle | SectorRange
