"""Where one frame is in another, by the transforms on /tf_static and /tf, live or in a bag."""

import math
from typing import Any, NamedTuple

import numpy as np

from clrl_ros.errors import InputError, quoted
from clrl_ros.protocol.transition import Floats
from clrl_ros.robot.message_types import stamp_of

STATIC_TOPICS, MOVING_TOPICS = ('/tf_static', 'tf_static'), ('/tf', 'tf')
"""A robot in a namespace has its transforms either there or at the root."""

_BASES = ('base_link', 'base_footprint')  # REP 105 and REP 120
_LEAST_LEVEL = 0.5  # cosine of the steepest tilt at which a scan's bearings mean anything


class Mount(NamedTuple):
    """A beam at `angle` in a scan points to `yaw + direction * angle` on the robot."""

    yaw: float = 0.0
    direction: int = 1


class _Link(NamedTuple):
    parent: str
    rotation: tuple[float, ...]
    translation: tuple[float, ...]


class Frames:
    """The latest transform of each frame. `base` is the robot's frame, if the file names it."""

    def __init__(self, base: str | None = None) -> None:
        self._base = base and base.lstrip('/')
        self._links: dict[str, _Link] = {}
        self._stamps: dict[str, float] = {}  # of the frames that have moved; no other gets stale
        self._mounts: dict[str, tuple[list[_Link], Mount]] = {}
        self.awaited = ''
        """Why a frame that has no transform yet may still get one; empty if there is no tf."""
        self.unplaced: set[str] = set()
        """The frames that served as the robot's own, for lack of a transform."""

    def add(self, message: Any, is_static: bool) -> None:
        """Take in a `TFMessage`."""
        for stamped in message.transforms:
            turn, shift = stamped.transform.rotation, stamped.transform.translation
            child, parent = stamped.child_frame_id.lstrip('/'), stamped.header.frame_id.lstrip('/')
            link = _Link(parent, (turn.x, turn.y, turn.z, turn.w), (shift.x, shift.y, shift.z))
            has_moved = child in self._stamps or self._links.get(child, link) != link
            if has_moved and not is_static:
                self._stamps[child] = stamp_of(stamped) or math.inf
            self._links[child] = link

    def mount(self, scan: Any, timeout: float) -> Mount:
        """How a scan's lidar is turned on the robot. An `InputError` says why that is unknown."""
        frame = getattr(getattr(scan, 'header', None), 'frame_id', '').lstrip('/')
        lineage = self._lineage(frame)
        base = self._base or next((f for f in lineage if f.rpartition('/')[2] in _BASES), None)
        if frame in ('', base):
            return Mount()
        if not (base or self.awaited or frame in self._links):
            self.unplaced.add(frame)
            return Mount()
        self.unplaced.discard(frame)
        up, down = self._path(lineage, base)
        oldest = (stamp_of(scan) or -math.inf) - timeout
        if any(self._stamps.get(child, math.inf) < oldest for child in up + down):
            raise InputError(f'the transform of {quoted(frame)} on /tf is stale')
        links = [self._links[child] for child in up + down]
        known = self._mounts.get(frame)
        if known is None or known[0] != links:
            rotation = (np.linalg.inv(_pose(links[len(up) :])) @ _pose(links[: len(up)]))[:3, :3]
            if abs(rotation[2, 2]) < _LEAST_LEVEL:
                raise InputError(f'by tf, {quoted(frame)} does not scan a level plane')
            yaw = math.atan2(rotation[1, 0], rotation[0, 0])
            known = self._mounts[frame] = links, Mount(yaw, 1 if rotation[2, 2] > 0 else -1)
        return known[1]

    def _lineage(self, frame: str) -> list[str]:
        """A frame and its ancestors. A loop in the tree ends the list."""
        lineage = [frame]
        while (link := self._links.get(lineage[-1])) and link.parent not in lineage:
            lineage.append(link.parent)
        return lineage

    def _path(self, lineage: list[str], base: str | None) -> tuple[list[str], list[str]]:
        """The frames from a lineage's first, and from the base, up to their common ancestor."""
        other = self._lineage(base) if base else []
        for count, frame in enumerate(lineage):
            if frame in other:
                return lineage[:count], other[: other.index(frame)]
        target = base or ' or '.join(_BASES)
        cause = f' ({self.awaited})' if self.awaited else ''
        raise InputError(
            f'no transform leads from {quoted(lineage[0])} to {target}{cause}; '
            f"name the robot's frame in the file, or use the lidar's with `frame: {lineage[0]}`"
        )


def _pose(links: list[_Link]) -> Floats:
    """The homogeneous matrix that takes points up a chain of links."""
    pose = np.eye(4)
    for link in links:
        x, y, z, w = link.rotation
        norm = x * x + y * y + z * z + w * w
        if not (1e-12 < norm < math.inf and math.isfinite(sum(link.translation))):
            raise InputError(f'a transform under {quoted(link.parent)} is not a valid pose')
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        step = np.eye(4)
        step[:3, :3] += 2 / norm * (w * cross + cross @ cross)
        step[:3, 3] = link.translation
        pose = step @ pose
    return pose
