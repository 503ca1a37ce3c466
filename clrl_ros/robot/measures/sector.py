"""`sector`: the nearest return of a `LaserScan` within a range of directions."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import tau

import numpy as np

from clrl_ros.errors import InputError, quoted
from clrl_ros.protocol.transition import Floats
from clrl_ros.robot.file.json_schema import PAIR
from clrl_ros.robot.file.measure_entry import MeasureEntry
from clrl_ros.robot.message_types import frame_of
from clrl_ros.robot.sensing.blind_zone import DEGREES, BlindZone
from clrl_ros.robot.sensing.detectors import Test
from clrl_ros.robot.sensing.measure import Measure, Measured
from clrl_ros.robot.sensing.sample import Sample

_SCAN_FIELDS = {'ranges', 'angle_min', 'angle_increment', 'range_min', 'range_max'}
_CLEAR = 1e300  # sorts after any return and before an invalid beam, so one argmin does it all
_MOST_TURNS = 8  # a scan that claims more is malformed
_EDGE = 1e-5  # rad; a beam on the edge of a sector belongs to it, whatever float32 makes of it
_LEAST_LEVEL = 0.5  # cosine of the steepest tilt at which a scan's bearings mean anything
_NEAR = 0.3  # m; what counts as near for a plain number, which has no threshold to say so


@dataclass(frozen=True)
class SectorRange(Measure):
    """The nearest return of a scan, in metres from the lidar.

    The sector runs counter-clockwise from `start` to `end` (rad), in the robot's frame. A thing
    that was within `near` keeps its last range while its beams are unreadable.
    """

    start: float
    end: float
    near: float = 0.0
    is_bounded: bool = False
    """Whether the lidar's own limits stand for a range that is infinite."""

    keys = {'sector': PAIR}
    needs_tf = True

    @classmethod
    def parse(cls, entry: MeasureEntry) -> Measure:
        ends, kind = entry.values['sector'], entry.message_type
        with entry.at('sector'):
            if not set(entry.fields or _SCAN_FIELDS) >= _SCAN_FIELDS:
                raise InputError(f'a sector needs a sensor_msgs/msg/LaserScan, not a {kind}')
            if max(*map(abs, ends), abs(ends[1] - ends[0])) > tau + 0.02:
                raise InputError(f'{ends} goes past a whole turn; angles are in radians')
            if ends[0] == ends[1]:
                raise InputError(f'{ends} has no width')
        return cls(*ends)

    def used_for(self, test: Test | None) -> Measure:
        return replace(self, near=test.edges[0].rising if test else _NEAR, is_bounded=not test)

    def read(self, sample: Sample) -> Measured:
        """Unknown where the sector holds no valid beam, or the lidar's mount is unknown."""
        scan, message = sample.shared(_Scan), sample.message
        if not math.isfinite(message.angle_min + message.angle_increment):
            return None
        nearest = self._least(scan, scan.ranges, message.angle_min, message.angle_increment)
        if self.near > 0 and (hidden := scan.hidden(self.near)) is not None:
            nearest = min(nearest, self._least(scan, hidden, 0.0, tau / DEGREES))
        if nearest == math.inf:
            return None
        nearest = math.inf if nearest == _CLEAR else nearest
        if self.is_bounded:
            return float(min(max(nearest, message.range_min), message.range_max))
        return nearest

    def _least(self, scan: '_Scan', ranges: Floats, first: float, increment: float) -> float:
        layout = scan.yaw + scan.direction * first, scan.direction * increment, len(ranges)
        least = math.inf
        for beams in _beams(self.start, self.end, *layout):
            run = ranges[beams]
            least = min(least, run.item(run.argmin()))
        return least


class _Scan:
    """What sectors share. A beam at `angle` points to `yaw + direction * angle` on the robot."""

    def __init__(self, sample: Sample) -> None:
        self._message, self._sensor, self._zones = sample.message, sample.sensor, sample.memory
        self._hidden: dict[float, Floats | None] = {}
        mount = sample.frames.mount(sample.message, sample.sensor.timeout)
        upright = math.cos(mount.roll()) * math.cos(mount.pitch())
        if abs(upright) < _LEAST_LEVEL:
            raise InputError(
                f'by tf, {quoted(frame_of(self._message))} does not scan a level plane'
            )
        self.yaw, self.direction = mount.yaw(), 1 if upright > 0 else -1
        with np.errstate(invalid='ignore'):  # drivers send signalling NaNs
            self._raw = np.array(self._message.ranges, float)

    @cached_property
    def _readable(self) -> Floats:
        """A scan's ranges by REP 117, with _CLEAR for no return and inf for an invalid beam."""
        scan, raw = self._message, self._raw
        valid = ((raw >= scan.range_min) & (raw <= scan.range_max) & (raw != 0)) | np.isinf(raw)
        return np.where(valid, np.minimum(raw, _CLEAR), np.inf)

    @cached_property
    def ranges(self) -> Floats:
        """The same, with _CLEAR also for what this lidar gives in place of no return."""
        ranges = self._readable
        if self._sensor.zero_is_clear:
            ranges = np.where(self._raw == 0, _CLEAR, ranges)
        if self._sensor.nan_is_clear:
            ranges = np.where(np.isnan(self._raw), _CLEAR, ranges)
        return ranges

    def hidden(self, near: float) -> Floats | None:
        """For each degree, the last range of a thing that was within `near` and is unreadable."""
        if near not in self._hidden:
            scan, zones = self._message, self._zones
            if near not in zones:
                zones[near] = BlindZone(near)
            layout = scan.angle_min, scan.angle_increment
            self._hidden[near] = zones[near].update(self._readable, *layout, scan.range_min)
        return self._hidden[near]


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
