"""The shipped TurtleBot file, with a round obstacle in otherwise open space."""

import math

import numpy as np
import pytest
from robot_files import scan

from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.robot.task import RobotTask
from clrl_ros.share import config_file

ROBOT = load_robot(config_file('turtlebot3.yaml'))
BLIND = 0.12


class Scene:
    """`nothing` is what the lidar gives for no return, and `too_near` within its blind zone."""

    def __init__(self, seed, nothing, too_near):
        self.rng, self.nothing, self.too_near = np.random.default_rng(seed), nothing, too_near
        self.radius = self.rng.uniform(0.02, 0.4)
        self.task, self.now = RobotTask(ROBOT), 0

    def is_blocked(self, gap, bearing=0.0):
        count, first = self.rng.integers(220, 420), self.rng.uniform(0, 0.02)
        angles = first + np.arange(count) * math.tau / count - bearing
        along, aside = (gap + self.radius) * np.array([np.cos(angles), np.sin(angles)])
        ranges = along - np.sqrt(np.abs(self.radius**2 - aside**2))
        ranges = np.where(ranges < BLIND, self.too_near, ranges)
        ranges = np.where((np.abs(aside) < self.radius) & (along > 0), ranges, self.nothing)
        reading = scan(ranges, first, math.tau / count)
        reading.range_min = BLIND
        self.now += 1
        self.task.receive('scan', reading, self.now)
        return not self.task.observe().legal[0]


@pytest.fixture(params=[(0, 0), (math.nan, math.nan), (math.nan, 0), (math.inf, 0.01)], ids=str)
def scenes(request):
    return [Scene(seed, *request.param) for seed in range(15)]


def test_what_comes_too_near_stays_near(scenes):
    for scene in scenes:
        bearing, speed = scene.rng.uniform(-0.7, 0.7), scene.rng.uniform(0.005, 0.1)
        assert not scene.is_blocked(0.5, bearing)
        assert all(scene.is_blocked(gap, bearing) for gap in np.arange(0.23, 0.02, -speed))
        assert all(scene.is_blocked(0.02, bearing) for _ in range(10))


def test_turning_or_backing_away_into_open_space_frees_the_robot(scenes):
    for scene in scenes:
        gap, turn = (
            scene.rng.uniform(0.17, 0.24),
            scene.rng.choice([-1, 1]) * scene.rng.uniform(0.05, 0.35),
        )
        assert scene.is_blocked(gap)
        seen = [
            scene.is_blocked(gap, bearing) for bearing in np.arange(0, math.copysign(3, turn), turn)
        ]
        assert not seen[-1]
        seen = [
            scene.is_blocked(gap, bearing)
            for bearing in np.arange(math.copysign(3, turn), 0, -turn)
        ]
        assert seen[-1]
        assert not [scene.is_blocked(further) for further in np.arange(gap, 0.6, 0.03)][-1]


def test_a_hidden_thing_is_still_there_after_turning_away_and_back():
    task, seen = RobotTask(ROBOT), []
    turns = [*range(0, 120, 15), *range(120, -1, -15)]
    for now, (ahead, turn) in enumerate([(0.2, 0), (0.0, 0), *((0.0, turn) for turn in turns)]):
        ranges = np.roll([ahead] * 40 + [2.0] * 320, turn - 20)
        task.receive('scan', scan(ranges, 0.0, math.tau / 360), now)
        seen.append(not task.observe().legal[0])
    assert seen[-1] and not seen[len(seen) // 2]


@pytest.mark.parametrize('unreadable', [0.0, math.nan, 0.05])
def test_only_a_reading_or_a_reset_clears_what_is_hidden(unreadable):
    task, times = RobotTask(ROBOT), iter(range(100))

    def is_blocked(ahead):
        task.receive('scan', scan([ahead] * 20 + [2.0] * 340, 0.0, math.tau / 360), next(times))
        return not task.observe().legal[0]

    ranges = [unreadable, 0.2, unreadable, unreadable, 1.0, unreadable, 0.2]
    assert list(map(is_blocked, ranges)) == [False, True, True, True, False, False, True]
    task.restart(-math.inf)
    assert is_blocked(unreadable)
    task.forget_surroundings()
    assert not is_blocked(unreadable)
