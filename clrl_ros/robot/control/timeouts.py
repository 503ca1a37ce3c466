"""Notices silent sensors and a clock that jumps or stands still, by the steady clock."""

import math

from clrl_ros.errors import listed
from clrl_ros.robot.sensing.stamps import skew_text
from clrl_ros.robot.task import RobotTask

_LONGEST_TICK = 1.0  # s; a simulator may publish its clock this coarsely
_NO_CLOCK = '; with use_sim_time, something must publish /clock'


class Timeouts:
    """`now` is the robot's clock and `steady` the steady clock, both in seconds.

    `remedy` is the advice for stamps from another clock.
    """

    def __init__(self, task: RobotTask, now: float, steady: float, remedy: str) -> None:
        self._task, self._remedy = task, remedy
        self._robot = robot = task.robot
        self._deadlines = dict.fromkeys(robot.sensors, -math.inf)
        self._checked_at = self._clock_moved_at = steady
        self.now = now

    def heard(self, topic: str, steady: float) -> None:
        """Note a new reading."""
        sensor = self._robot.sensors[topic]
        self._deadlines[topic] = math.inf if sensor.latched else steady + sensor.timeout

    def jump(self, now: float, steady: float) -> str | None:
        """Follow the clocks; say so if either has jumped since the last call."""
        before, stalled = self.now, steady - self._checked_at
        self.now, self._checked_at = now, steady
        if now != before:
            self._clock_moved_at = steady
        if now < before:
            return f'the clock jumped back from {before:.2f} to {now:.2f}'
        if stalled > self._robot.timeout:
            return f'the bridge did not run for {stalled:.2f} s'
        if now - before > max(self._robot.timeout, _LONGEST_TICK):
            return f'the clock jumped ahead from {before:.2f} to {now:.2f}'
        return None

    def silence(self, steady: float) -> str | None:
        """Name what has been silent too long."""
        if steady - self._clock_moved_at > self._robot.timeout:
            return 'the clock stands still' + ('' if self.now else _NO_CLOCK)
        if steady <= min(self._deadlines.values()):
            return None
        return '; '.join(
            f'sensor {topic} is stale: {self._cause(topic)}'
            for topic, deadline in self._deadlines.items()
            if steady > deadline
        )

    def _cause(self, topic: str) -> str:
        if skew := self._task.skews.get(topic):
            return skew_text(skew, self._remedy)
        if parts := self._task.late_parts(topic):
            return f'no recent message has {listed(parts)}'
        if self._deadlines[topic] == -math.inf:
            return 'no message yet'
        cause = f'no new reading within {self._robot.sensors[topic].timeout:.3g} s'
        is_place = any(d.topic == topic and d.measure.follows_robot for d in self._robot.detectors)
        return cause + '; for a goal that is sent once, set `latched: true`' * is_place
