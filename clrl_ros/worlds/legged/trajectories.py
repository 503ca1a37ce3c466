"""The joint trajectory controller."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from clrl_ros.errors import InputError, listed, unknown
from clrl_ros.worlds.legged.anatomy import JOINTS
from clrl_ros.worlds.legged.physics import SERVO_PERIOD

Waypoint = tuple[float, Sequence[float]]
"""Seconds from the start, and an angle for each of the trajectory's joints."""


class TrajectoryFollower:
    """Moves each joint linearly through its waypoints, then holds it at the last."""

    def __init__(self, targets: NDArray[np.float64]) -> None:
        self._targets = targets.copy()
        self._time = 0.0
        self._paths: dict[int, tuple[NDArray[np.float64], NDArray[np.float64]]] = {}

    def command(self, joints: Sequence[str], waypoints: Sequence[Waypoint]) -> None:
        """Start a trajectory now. Other joints go on as they were; no waypoints halts them all."""
        if not waypoints:
            self._paths.clear()
            return
        times, angles = _checked(joints, waypoints)
        for joint, path in zip(map(JOINTS.index, joints), angles.T):
            self._paths[joint] = self._time + times, np.append(self._targets[joint], path)

    def next_targets(self, yaw: float) -> NDArray[np.float64]:
        """Return the joint angles for the next servo period."""
        self._time += SERVO_PERIOD
        for joint, (times, angles) in self._paths.items():
            self._targets[joint] = np.interp(self._time, times, angles)
        return self._targets


def _checked(
    joints: Sequence[str], waypoints: Sequence[Waypoint]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the times, with a 0 put first, and the angles by waypoint and joint."""
    for joint in joints:
        if joint not in JOINTS:
            raise unknown('joint', joint, JOINTS)
    if len(set(joints)) < len(joints):
        raise InputError(f'a joint is named twice in: {listed(joints)}')
    if any(len(angles) != len(joints) for _, angles in waypoints):
        raise InputError(f'every point needs {len(joints)} positions, one for each joint name')
    times = np.array([0.0, *(time for time, _ in waypoints)])
    angles = np.array([angles for _, angles in waypoints], float)
    if not np.isfinite(angles).all():
        raise InputError('positions must be finite')
    if times[1] < 0 or (np.diff(times[1:]) <= 0).any():
        raise InputError('time_from_start must not be negative, and must rise from point to point')
    return times, angles
