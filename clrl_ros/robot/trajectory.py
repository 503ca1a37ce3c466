"""Joint trajectories, as plain data, by the rules of ros2_control's joint_trajectory_controller."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from clrl_ros.errors import InputError, listed

TRAJECTORY = 'trajectory_msgs/msg/JointTrajectory'
JOINT_STATE = 'sensor_msgs/msg/JointState'
_SETTLING = 0.05  # s that the joints get to come to rest
_AT_REST = 1.2e-7  # the controller's tolerance for a last velocity


def seconds_of(time: Mapping[str, int]) -> float:
    """A `Time` or a `Duration` in seconds."""
    return time.get('sec', 0) + time.get('nanosec', 0) / 1e9


def check_not_empty(trajectory: Mapping[str, Any]) -> None:
    """Refuse what that controller rejects however it is set up."""
    if not (trajectory.get('joint_names') and trajectory.get('points')):
        raise InputError(
            'a trajectory needs joint_names and points; a controller rejects an empty one, '
            'and goes on with the last'
        )


def check_trajectory(trajectory: Mapping[str, Any]) -> None:
    """Refuse what it rejects with position servos, and with `allow_partial_joints_goal`."""
    check_not_empty(trajectory)
    joints, points = trajectory['joint_names'], trajectory['points']
    if len(set(joints)) < len(joints):
        raise InputError(f'a joint is named twice in: {listed(joints)}')
    for point in points:
        for name in ('positions', 'velocities', 'accelerations'):
            count = len(point.get(name, ()))
            if count != len(joints) and (count or name == 'positions'):
                raise InputError(f'every point needs {len(joints)} {name}, one for each joint name')
        if not all(map(math.isfinite, point['positions'])):
            raise InputError('positions must be finite')
        if len(point.get('effort', ())):
            raise InputError('position servos take no effort')
    if any(abs(velocity) > _AT_REST for velocity in points[-1].get('velocities', ())):
        raise InputError('the velocities of the last point must be 0')
    times = [seconds_of(point.get('time_from_start', {})) for point in points]
    if times[0] < 0 or any(later <= earlier for earlier, later in pairwise(times)):
        raise InputError('time_from_start must not be negative, and must rise from point to point')


class JointPositions:
    """The latest position of each joint, from any number of publishers. Times are in seconds."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[float, float]] = {}

    def add(self, state: Any, now: float) -> None:
        """Take in a `JointState`."""
        for joint, position in zip(state.name, state.position):
            if math.isfinite(position):
                self._latest[joint] = position, now

    def missing(self, joints: Sequence[str], since: float = -math.inf) -> list[str]:
        """The joints that have had no position since a time."""
        return [j for j in joints if j not in self._latest or self._latest[j][1] < since]

    def hold(self, joints: Sequence[str], now: float) -> dict[str, Any] | None:
        """The trajectory that keeps these joints where they were last seen; None if unknown."""
        if self.missing(joints):
            return None
        positions, times = zip(*(self._latest[joint] for joint in joints))
        # A joint that has moved on since its reading goes back no faster than it came.
        seconds, nanoseconds = divmod(round(max(now - min(times), _SETTLING) * 1e9), 10**9)
        duration = {'sec': seconds, 'nanosec': nanoseconds}
        point = {'positions': list(positions), 'time_from_start': duration}
        return {'joint_names': list(joints), 'points': [point]}
