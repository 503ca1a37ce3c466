"""One value taken from a message: a field, a joint, an angle or a scan sector. None is unknown."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import tau
from typing import Any

import numpy as np

from clrl_ros.protocol.transition import Floats
from clrl_ros.robot.sensing.field_path import getter
from clrl_ros.yaml_file import Key

Measured = float | None
ANGLES = ('roll', 'pitch', 'yaw')
_CLEAR = 1e300  # sorts after any return and before an invalid beam, so one argmin does it all
_MOST_TURNS = 8  # a scan that claims more is malformed
_EDGE = 1e-5  # rad; a beam on the edge of a sector belongs to it, whatever float32 makes of it


class Sample:
    """A message, with the work that its measures share."""

    def __init__(self, message: Any, zero_is_clear: bool = False) -> None:
        self.message = message
        self._zero_is_clear = zero_is_clear

    @cached_property
    def ranges(self) -> Floats:
        """A scan's ranges by REP 117, with _CLEAR for no return and inf for an invalid beam."""
        scan = self.message
        with np.errstate(invalid='ignore'):  # drivers send signalling NaNs
            ranges = np.array(scan.ranges, float)
        zero = ranges == 0
        valid = ((ranges >= scan.range_min) & (ranges <= scan.range_max)) | np.isinf(ranges)
        ranges = np.where(valid, np.minimum(ranges, _CLEAR), np.inf)
        ranges[zero] = _CLEAR if self._zero_is_clear else np.inf
        return ranges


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
    """The nearest return of a scan, counter-clockwise from `start` to `end` (rad), in metres."""

    start: float
    end: float

    def read(self, sample: Sample) -> Measured:
        """Unknown where the sector holds no valid beam."""
        scan, ranges = sample.message, sample.ranges
        nearest = math.inf
        for beams in _beams(
            self.start, self.end, scan.angle_min, scan.angle_increment, len(ranges)
        ):
            run = ranges[beams]
            nearest = min(nearest, run.item(run.argmin()))
        return None if nearest == math.inf else math.inf if nearest == _CLEAR else nearest


@lru_cache(maxsize=1024)
def _beams(start: float, end: float, first: float, increment: float, count: int) -> list[slice]:
    """The runs of beams within a sector, one for each turn in which the scan meets it."""
    width = (end - start if end > start else (end - start) % tau) + 2 * _EDGE
    step = abs(increment) or 1e-12
    if not (step * count < _MOST_TURNS * tau and math.isfinite(first)):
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
