"""`region`: the nearest point in a part of a depth image."""

import math
from dataclasses import dataclass

import numpy as np

from clrl_ros.errors import InputError
from clrl_ros.robot.file.json_schema import list_of, mapping, within
from clrl_ros.robot.file.measure_entry import MeasureEntry
from clrl_ros.robot.sensing.images import IMAGE_TYPES, Plane, depth_plane
from clrl_ros.robot.sensing.measure import Measure, Measured
from clrl_ros.robot.sensing.sample import Sample

_ENDS = list_of(within(-1, 1), minItems=2, maxItems=2)


@dataclass(frozen=True)
class RegionDepth(Measure):
    """The least depth, in metres. `x` runs from -1 at the left to 1, and `y` from -1 at the top."""

    x: tuple[float, float] = (-1, 1)
    y: tuple[float, float] = (-1, 1)

    keys = {'region': mapping(x=_ENDS, y=_ENDS)}

    @classmethod
    def parse(cls, entry: MeasureEntry) -> Measure:
        entry.require_type('region', *IMAGE_TYPES)
        return cls(**entry.intervals('region'))

    def read(self, sample: Sample) -> Measured:
        """By REP 117, `inf` is clear, `-inf` is too near, and 0 and NaN are not valid."""
        plane, metres = sample.shared(_depths)
        depths = plane[_span(self.y, plane.shape[0]), _span(self.x, plane.shape[1])]
        with np.errstate(invalid='ignore'):
            valid = depths[(depths > 0) | (depths == -np.inf)]
            if valid.size:
                return float(valid.min()) * metres
            sensor = sample.sensor
            if (sensor.zero_is_clear and (depths == 0).any()) or (
                sensor.nan_is_clear and np.isnan(depths).any()
            ):
                return math.inf
        raise InputError('a region has no valid depth; see zero_is_clear and nan_is_clear')


def _depths(sample: Sample) -> tuple[Plane, float]:
    return depth_plane(sample.message)


def _span(ends: tuple[float, float], count: int) -> slice:
    """Every pixel that the interval touches."""
    low, high = ((end + 1) / 2 * count for end in ends)
    return slice(math.floor(low + 1e-9), math.ceil(high - 1e-9))
