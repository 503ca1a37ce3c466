"""Rigid motions in plain floats, which for one pose at a time are quicker than arrays."""

import math
from typing import Any, NamedTuple

import numpy as np

from clrl_ros.protocol.transition import Floats

Triple = tuple[float, float, float]


class RigidPose(NamedTuple):
    """Where a frame is in another: its origin, and its rotation as a quaternion (x, y, z, w)."""

    origin: Triple = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)

    def carry(self, point: Triple) -> Triple:
        """Take a point from this frame to the other."""
        x, y, z, w = self.rotation
        px, py, pz = point
        tx, ty, tz = 2 * (y * pz - z * py), 2 * (z * px - x * pz), 2 * (x * py - y * px)
        return (
            self.origin[0] + px + w * tx + y * tz - z * ty,
            self.origin[1] + py + w * ty + z * tx - x * tz,
            self.origin[2] + pz + w * tz + x * ty - y * tx,
        )

    def then(self, inner: 'RigidPose') -> 'RigidPose':
        """Take a pose from this frame to the other."""
        x, y, z, w = self.rotation
        a, b, c, d = inner.rotation
        rotation = (
            w * a + x * d + y * c - z * b,
            w * b - x * c + y * d + z * a,
            w * c + x * b - y * a + z * d,
            w * d - x * a - y * b - z * c,
        )
        return RigidPose(self.carry(inner.origin), rotation)

    def inverse(self) -> 'RigidPose':
        """Where the other frame is in this one."""
        x, y, z, w = self.rotation
        back = RigidPose(rotation=(-x, -y, -z, w))
        east, north, up = self.origin
        return RigidPose(back.carry((-east, -north, -up)), back.rotation)

    def matrix(self) -> Floats:
        """The rotation as a matrix."""
        turn = RigidPose(rotation=self.rotation)
        return np.array([turn.carry(axis) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1))]).T

    def roll(self) -> float:
        """The turn about x. Roll, pitch and yaw are about the fixed axes (REP 103), in rad."""
        x, y, z, w = self.rotation
        return math.atan2(2 * (w * x + y * z), w * w - x * x - y * y + z * z)

    def pitch(self) -> float:
        """The turn about y."""
        x, y, z, w = self.rotation
        return math.asin(max(-1.0, min(1.0, 2 * (w * y - z * x))))

    def yaw(self) -> float:
        """The turn about z."""
        x, y, z, w = self.rotation
        return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


def pose_of(point: Any = None, quaternion: Any = None) -> RigidPose | None:
    """The pose of a message's point and quaternion; None unless they make a valid one."""
    origin, rotation = RigidPose()
    if point is not None:
        origin = (point.x, point.y, point.z)
    if quaternion is not None:
        x, y, z, w = quaternion.x, quaternion.y, quaternion.z, quaternion.w
        norm = math.hypot(x, y, z, w)
        if not 1e-6 < norm < math.inf:
            return None
        rotation = (x / norm, y / norm, z / norm, w / norm)
    return RigidPose(origin, rotation) if math.hypot(*origin) < 1e100 else None
