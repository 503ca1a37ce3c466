"""Where a frame is from the robot, by /tf_static, /tf and odometry, live or in a bag."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from clrl_ros.errors import InputError, quoted
from clrl_ros.robot.message_types import frame_of, stamp_of
from clrl_ros.robot.sensing.pose import RigidPose, pose_of

STATIC_TOPICS, MOVING_TOPICS = ('/tf_static', 'tf_static'), ('/tf', 'tf')
"""A robot in a namespace has its transforms either there or at the root."""

_BASES = ('base_link', 'base_footprint')  # REP 105 and REP 120


class _Link(NamedTuple):
    parent: str
    pose: RigidPose | None


class Frames:
    """The latest transform of each frame. `base` and `odometry` are as the file names them."""

    def __init__(self, base: str | None = None, odometry: str | None = None) -> None:
        self._base, self._odometry_topic = base and base.lstrip('/'), odometry
        self._links: dict[str, _Link] = {}
        self._stamps: dict[str, float] = {}  # of the frames on /tf
        self._moved: set[str] = set()  # A mount that never moves may be repeated seldom.
        self._bases: list[str] = []
        self._odometry: tuple[str, _Link] | None = None
        self.awaited = ''
        """Why a frame that has no transform yet may still get one; empty if there is no tf."""
        self.unplaced: set[str] = set()
        """The frames that served as the robot's own, for lack of a transform."""

    def add(self, message: Any, is_static: bool) -> None:
        """Take in a `TFMessage`."""
        for stamped in message.transforms:
            child, transform = stamped.child_frame_id.lstrip('/'), stamped.transform
            link = _Link(frame_of(stamped), pose_of(transform.translation, transform.rotation))
            if not is_static:
                self._stamps[child] = stamp_of(stamped) or math.inf
                if self._links.get(child, link) != link:
                    self._moved.add(child)
            if child not in self._links and _is_base(child):
                self._bases.append(child)
            self._links[child] = link

    def add_odometry(self, message: Any) -> None:
        """Take in an `Odometry`, or a stamped pose of the robot."""
        pose = getattr(message.pose, 'pose', message.pose)
        child = getattr(message, 'child_frame_id', '').lstrip('/') or self._base or _BASES[0]
        self._odometry = child, _Link(frame_of(message), pose_of(pose.position, pose.orientation))

    def mount(self, message: Any, timeout: float) -> RigidPose:
        """Where a message's sensor is on the robot. An `InputError` says why that is unknown."""
        frame = frame_of(message)
        base = self._base or next(filter(_is_base, self._lineage(frame)), None)
        if frame in ('', base):
            return RigidPose()
        if not (base or self.awaited or frame in self._links):
            self.unplaced.add(frame)
            return RigidPose()
        self.unplaced.discard(frame)
        pose = self._between(frame, base, (stamp_of(message) or -math.inf) - timeout)
        if pose is None:
            advice = (
                f"name the robot's frame in the file, or use the sensor's with `frame: {frame}`"
            )
            raise self._no_transform(frame, base or ' or '.join(_BASES), advice)
        return pose

    def locate(self, frame: str, oldest: float) -> RigidPose:
        """Where any frame is from the robot, by no transform on /tf that is older than `oldest`."""
        base = self._robot_frame()
        if self._odometry and not self.is_on_robot(frame):
            link = self._odometry[1]
            if (pose := self._between(frame, link.parent, oldest)) is not None:
                if link.pose is None:
                    raise InputError(f'the pose on {self._odometry_topic} is not valid')
                return link.pose.inverse().then(pose)
        if (pose := self._between(frame, base, oldest)) is not None:
            return pose
        if self._odometry:
            known = self._odometry[1].parent
            raise self._no_transform(frame, known, f'give the pose in {quoted(known)}, or run tf')
        advice = "name an `odometry` topic in the file, or the robot's `frame`"
        raise self._no_transform(frame, base, advice)

    def is_on_robot(self, frame: str) -> bool:
        """Whether a frame moves along with the robot."""
        base = self._robot_frame()
        return base in self._lineage(frame) or frame in self._rigid_lineage(base)

    def fixed_frame(self) -> str:
        """The nearest frame in which the robot moves; its own, if none is known."""
        if self._odometry:
            return self._odometry[1].parent
        top = self._rigid_lineage(self._robot_frame())[-1]
        return self._links[top].parent if top in self._links else top

    def _robot_frame(self) -> str:
        if self._odometry:
            return self._odometry[0]
        if self._odometry_topic:
            raise InputError(f'no message has come on {self._odometry_topic}')
        if self._base or not self._bases:
            return self._base or _BASES[0]
        if len({base.rpartition('/')[0] for base in self._bases}) > 1:
            raise InputError("tf holds several robots; name this one's `frame` in the file")
        return max(self._bases)  # base_link before base_footprint

    def _lineage(self, frame: str) -> list[str]:
        """A frame and its ancestors. A loop in the tree ends the list."""
        lineage = [frame]
        while (link := self._links.get(lineage[-1])) and link.parent not in lineage:
            lineage.append(link.parent)
        return lineage

    def _rigid_lineage(self, base: str) -> list[str]:
        """The robot's frame, and its ancestors on the robot."""
        lineage = self._lineage(base)
        ends = (n for n, frame in enumerate(lineage) if frame in self._stamps)
        last = next(ends, len(lineage) - 1)
        while last + 1 < len(lineage) and _is_base(lineage[last + 1]):
            last += 1
        return lineage[: last + 1]

    def _between(self, frame: str, other: str | None, oldest: float) -> RigidPose | None:
        """Where a frame is in another; None if no transforms link them."""
        if frame == other:
            return RigidPose()
        up, down = self._lineage(frame), self._lineage(other) if other else []
        top = next((ancestor for ancestor in up if ancestor in down), None)
        if top is None:
            return None
        below = self._chain(down[: down.index(top)], oldest)
        return below.inverse().then(self._chain(up[: up.index(top)], oldest))

    def _chain(self, lineage: Sequence[str], oldest: float) -> RigidPose:
        pose = RigidPose()
        for child in lineage:
            link = self._links[child]
            # The robot's own place must be fresh even before it has ever moved.
            is_place = (child == self._base or _is_base(child)) and not _is_base(link.parent)
            if (is_place or child in self._moved) and self._stamps.get(child, math.inf) < oldest:
                raise InputError(f'the transform of {quoted(child)} on /tf is stale')
            if link.pose is None:
                raise InputError(f'a transform under {quoted(link.parent)} is not a valid pose')
            pose = link.pose.then(pose)
        return pose

    def _no_transform(self, frame: str, target: str, advice: str) -> InputError:
        cause = f' ({self.awaited})' if self.awaited else ''
        return InputError(f'no transform leads from {quoted(frame)} to {target}{cause}; {advice}')


def _is_base(frame: str) -> bool:
    return frame.rpartition('/')[2] in _BASES
