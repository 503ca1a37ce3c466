"""A kinematic robot with a TurtleBot 3's size and lidar, in a room with pillars."""

import math

import numpy as np
from robot_files import scan

BEAMS, RANGE_MIN, RANGE_MAX = 360, 0.12, 3.5
_RADIUS, _HALF_ROOM, _PILLAR = 0.11, 1.5, 0.15
_PILLARS = np.array([[0.6, 0.6], [-0.7, 0.5], [0.1, -0.7]])
_ANGLES = np.arange(BEAMS) * math.tau / BEAMS
_MOVES_A_PLACE = 40


def _clearance(position):
    to_pillar = np.linalg.norm(_PILLARS - position, axis=1).min() - _PILLAR
    return min(to_pillar, _HALF_ROOM - np.abs(position).max())


class Arena:
    """`bumps` counts the moves that would have gone into something.

    Every so often the robot is put down somewhere else, so that no one corner decides a result.
    """

    def __init__(self, seed=0):
        self._rng, self._moves, self.bumps = np.random.default_rng(seed), 0, 0
        self._put_down()

    def _put_down(self):
        self.position, self.heading = self._rng.uniform(-1.5, 1.5, 2), self._rng.uniform(-3, 3)
        if _clearance(self.position) < 0.3:
            self._put_down()

    def move(self, speed, turn, seconds):
        self._moves += 1
        if self._moves % _MOVES_A_PLACE == 0:
            self._put_down()
            return
        self.heading += turn * seconds
        ahead = np.array([math.cos(self.heading), math.sin(self.heading)])
        target = self.position + speed * seconds * ahead
        if _clearance(target) > _RADIUS:
            self.position = target
        else:
            self.bumps += 1

    def ranges(self):
        """As the LDS-01 gives them: counter-clockwise from ahead, and 0 where out of range."""
        rays = np.stack([np.cos(_ANGLES + self.heading), np.sin(_ANGLES + self.heading)], 1)
        walls = ((np.copysign(_HALF_ROOM, rays) - self.position) / (rays + 1e-12)).min(axis=1)
        offsets = _PILLARS - self.position
        along = rays @ offsets.T
        depth = _PILLAR**2 - (offsets**2).sum(axis=1) + along**2
        pillars = np.where((depth > 0) & (along > 0), along - np.sqrt(np.abs(depth)), np.inf)
        ranges = np.minimum(walls, pillars.min(axis=1))
        return np.where(ranges > RANGE_MAX, 0, ranges)

    def mean_reward(self, task, policy, steps):
        """Drive by `policy(outcome)` through a robot file's task, with no ROS."""
        total = 0.0
        for step in range(steps + 1):
            task.receive('scan', scan(self.ranges(), 0.0, _ANGLES[1]), step)
            outcome = task.observe()
            total += outcome.reward
            twist = task.apply(policy(outcome), step)[0].message.get('twist', {})
            speed, turn = twist.get('linear', {}).get('x', 0), twist.get('angular', {}).get('z', 0)
            self.move(speed, turn, task.robot.period)
        return total / steps
