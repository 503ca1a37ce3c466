"""The joint trajectory controller, which refuses what that of ros2_control does."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clrl_ros.errors import InputError, unknown
from clrl_ros.robot.trajectory import check_trajectory, seconds_of
from clrl_ros.worlds.legged.physics import SERVO_PERIOD


class Waypoints(NamedTuple):
    """The indices of some joints, and a row of their angles for each time, in seconds from now."""

    joints: list[int]
    times: NDArray[np.float64]
    angles: NDArray[np.float64]


def waypoints_of(trajectory: Mapping[str, Any], joints: Sequence[str], now: float) -> Waypoints:
    """Check a trajectory for a robot with these joints. It starts at its stamp, or else `now`."""
    check_trajectory(trajectory)
    names, points = trajectory['joint_names'], trajectory['points']
    for name in names:
        if name not in joints:
            raise unknown('joint', name, joints)
    stamp = seconds_of(trajectory.get('header', {}).get('stamp', {}))
    delay = stamp - now if stamp else 0.0
    times = np.array([delay + seconds_of(point.get('time_from_start', {})) for point in points])
    if times[-1] < 0:
        raise InputError(f'by its stamp, the trajectory ended {-times[-1]:.3g} s ago')
    angles = np.array([point['positions'] for point in points], float)
    return Waypoints(list(map(joints.index, names)), times[times >= 0], angles[times >= 0])


class TrajectoryFollower:
    """Moves each joint linearly through its waypoints, then holds it at the last."""

    def __init__(self, targets: NDArray[np.float64]) -> None:
        self._targets = targets.copy()
        self._time = 0.0
        self._paths: dict[int, tuple[NDArray[np.float64], NDArray[np.float64]]] = {}

    def start(self, waypoints: Waypoints) -> None:
        """Replace the running trajectory. Joints that the new one does not name hold still."""
        times = self._time + np.append(0.0, waypoints.times)
        self._paths = {
            joint: (times, np.append(self._targets[joint], path))
            for joint, path in zip(waypoints.joints, waypoints.angles.T)
        }

    def next_targets(self, yaw: float) -> NDArray[np.float64]:
        """Return the joint angles for the next servo period."""
        self._time += SERVO_PERIOD
        for joint, (times, angles) in self._paths.items():
            self._targets[joint] = np.interp(self._time, times, angles)
        return self._targets
