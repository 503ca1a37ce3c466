"""The joint trajectory controller, which refuses what that of ros2_control does."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clrl_ros.errors import InputError, unknown
from clrl_ros.robot.trajectory import check_trajectory, seconds_of
from clrl_ros.worlds.legged.anatomy import JOINTS
from clrl_ros.worlds.legged.physics import SERVO_PERIOD


class TrajectoryFollower:
    """Moves each joint linearly through its waypoints, then holds it at the last."""

    def __init__(self, targets: NDArray[np.float64]) -> None:
        self._targets = targets.copy()
        self._time = 0.0
        self._paths: dict[int, tuple[NDArray[np.float64], NDArray[np.float64]]] = {}

    def command(self, trajectory: Mapping[str, Any], now: float) -> None:
        """Replace the running trajectory. Joints that the new one does not name hold still.

        It starts at its stamp, or if that is zero, `now`.
        """
        check_trajectory(trajectory)
        joints, points = trajectory['joint_names'], trajectory['points']
        for joint in joints:
            if joint not in JOINTS:
                raise unknown('joint', joint, JOINTS)
        stamp = seconds_of(trajectory.get('header', {}).get('stamp', {}))
        delay = stamp - now if stamp else 0.0
        times = np.array([delay + seconds_of(p.get('time_from_start', {})) for p in points])
        if times[-1] < 0:
            raise InputError(f'by its stamp, the trajectory ended {-times[-1]:.3g} s ago')
        ahead = times >= 0
        angles = np.array([point['positions'] for point in points], float)[ahead]
        times = self._time + np.append(0.0, times[ahead])
        self._paths = {
            joint: (times, np.append(self._targets[joint], path))
            for joint, path in zip(map(JOINTS.index, joints), angles.T)
        }

    def next_targets(self, yaw: float) -> NDArray[np.float64]:
        """Return the joint angles for the next servo period."""
        self._time += SERVO_PERIOD
        for joint, (times, angles) in self._paths.items():
            self._targets[joint] = np.interp(self._time, times, angles)
        return self._targets
