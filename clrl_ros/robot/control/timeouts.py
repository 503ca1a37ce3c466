"""Notices silent sensors and a clock that jumps or stands still, by the steady clock."""

import math

from clrl_ros.robot.file.robot_file import Robot

_LONGEST_TICK = 1.0  # s; a simulator may publish its clock this coarsely


class Timeouts:
    """`now` is the robot's clock and `steady` the steady clock, both in seconds."""

    def __init__(self, robot: Robot, now: float, steady: float) -> None:
        self._robot = robot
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

    def silence(self, steady: float, refused: dict[str, str]) -> str | None:
        """Name what has been silent too long. `refused` says why a topic's messages are no use."""
        if steady - self._clock_moved_at > self._robot.timeout:
            return 'the clock stands still'
        if steady <= min(self._deadlines.values()):
            return None
        return '; '.join(
            f'sensor {topic} is stale: {refused.get(topic) or self._silent_for(topic)}'
            for topic, deadline in self._deadlines.items()
            if steady > deadline
        )

    def _silent_for(self, topic: str) -> str:
        if self._deadlines[topic] == -math.inf:
            return 'no message yet'
        return f'no new reading within {self._robot.sensors[topic].timeout:.3g} s'
