"""What was near a lidar and became unreadable stays near.

A thing that comes nearer than a lidar can measure reads as 0, NaN or an error code. So do glass,
a glitch and, on many lidars, open space. Only the scans before tell these apart. Scans are
compared on a grid of whole degrees, since the number and the angles of their beams may vary.
"""

import math
from functools import lru_cache

import numpy as np

from clrl_ros.protocol.transition import Bits, Floats, Ints

DEGREES = 360
_REACH = 1.0  # m; nothing gets into the blind zone from further outside it within one scan
_RIM = 0.03  # m; a thing this close to the blind zone may go on inside it
_EDGE = 8  # degrees by which the outline of a thing may shrink between scans
_SPECK = 3  # degrees; no more than this is usually noise
_STEP = 0.15  # m by which a range may change between scans
_SLIDE = 45  # degrees by which a thing may move sideways between scans


class BlindZone:
    """The memory of one lidar for things nearer than `near`, in metres."""

    def __init__(self, near: float) -> None:
        self._near = near
        self._last = np.full(DEGREES, np.inf)  # the range of each near thing, seen or hidden
        self._hidden = self._steady = self._readable = np.zeros(DEGREES, bool)
        self._is_empty = True

    def update(self, ranges: Floats, first: float, increment: float, least: float) -> Floats | None:
        """Take a scan whose unreadable beams are inf, and whose blind zone ends at `least`.

        Return for each degree the last range of what is hidden there, or inf; None if nothing is.
        """
        limit = min(self._near, least + _REACH)
        if not len(ranges) or (self._is_empty and ranges.min() >= limit):
            return None
        seen = _by_degree(ranges, first, increment)
        is_near, was_near = seen < limit, self._last < np.inf
        hidden = was_near & (seen == np.inf)
        for run in _runs(hidden):
            if self._has_left(run, seen, is_near, was_near, least):
                hidden[run] = False
        last = np.where(hidden, self._last, np.inf)
        # As the robot turns, a hidden thing shows only by covering what was readable beside it.
        if (still := hidden & self._hidden).any():
            for run in _runs(hidden | (self._readable & (seen == np.inf))):
                if still[run].any():
                    hidden[run], last[run] = True, last[run].min()
        self._last, self._readable = np.where(is_near, seen, last), seen < np.inf
        self._hidden, self._steady = hidden, was_near
        self._is_empty = not (is_near | hidden).any()
        return np.where(hidden, self._last, np.inf) if hidden.any() else None

    def _has_left(
        self, run: Ints, seen: Floats, is_near: Bits, was_near: Bits, least: float
    ) -> bool:
        """Whether near beams became unreadable because the thing moved aside, or never was."""
        if 2 * self._hidden[run].sum() > len(run):
            return False
        sides = np.array([run[0] - 1, run[-1] + 1]) % DEGREES
        near_sides = (is_near[sides] | (seen[sides] < self._last[run[[0, -1]]] + _STEP)).sum()
        if near_sides == 2 or seen[sides].min() < least + _RIM:
            return False  # a hole in a thing, or its part within the blind zone
        if near_sides == 1 and len(run) <= _EDGE:
            return True
        if len(run) <= _SPECK:
            gaps = self._last[run] - least
            if not (self._steady[run] & (gaps >= 0) & (gaps < _STEP)).any():
                return True  # noise, unlike a thin pole that was seen to come close
        # A thing that moves aside gains as many degrees at one end as it loses at the other.
        thing = next(stretch for stretch in _runs(was_near) if run[0] in stretch)
        around = np.unique(np.arange(thing[0] - _SLIDE, thing[0] + len(thing) + _SLIDE) % DEGREES)
        return bool(2 * (is_near & ~was_near)[around].sum() >= len(run))


def _by_degree(ranges: Floats, first: float, increment: float) -> Floats:
    """The least range at each degree; inf where no beam is readable."""
    beams, degrees = _grid(first, increment, len(ranges))
    seen = np.full(DEGREES, np.inf)
    np.minimum.at(seen, degrees, ranges[beams])
    return seen


@lru_cache(maxsize=16)
def _grid(first: float, increment: float, count: int) -> tuple[Ints, Ints]:
    """Pairs of a beam and a degree that it covers. A beam of a coarse scan covers several."""
    step = math.degrees(increment)
    parts = min(max(math.ceil(abs(step) - 1e-3), 1), DEGREES)
    places = (np.arange(count * parts) + 0.5) / parts - 0.5
    degrees = np.floor((math.degrees(first) + step * places) % DEGREES + 0.501).astype(np.intp)
    return np.arange(count * parts) // parts, degrees % DEGREES


def _runs(mask: Bits) -> list[Ints]:
    """The stretches of neighbouring degrees that are on, also across 0."""
    if not mask.any():
        return []
    start = int(mask.argmin())
    places = np.flatnonzero(np.roll(mask, -start))
    return np.split((places + start) % DEGREES, np.flatnonzero(np.diff(places) > 1) + 1)
