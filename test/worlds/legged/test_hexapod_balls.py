import numpy as np
import pytest

from clrl_ros.worlds.simulated.balls import ARENA_HALF_WIDTH, BALL_SPEED, Balls

FAR_AWAY = np.array([9.0, 9.0])


@pytest.mark.parametrize('seed', range(3))
def test_balls_keep_moving_and_stay_in_the_arena(seed):
    balls = Balls(np.random.default_rng(seed))
    for _ in range(2000):
        before = balls.positions.copy()
        balls.advance(0.5, FAR_AWAY)
        assert np.allclose(np.hypot(*(balls.positions - before).T), BALL_SPEED / 2)
        assert np.abs(balls.positions).max() <= ARENA_HALF_WIDTH


def test_only_the_target_can_be_caught():
    balls = Balls(np.random.default_rng(0))
    balls.positions[:] = [[1, 0], [0, 1], [-1, 0]]
    stages = []
    for visited in (2, 1, 0, 2, 1, 2, 0):
        balls.advance(0.04, balls.positions[visited].copy())
        stages.append(balls.stage)
    assert stages == [1, 1, 2, 2, 3, 4, 4]
    assert balls.all_caught


def test_a_ball_to_the_north_is_ahead_of_a_robot_that_faces_north():
    balls = Balls(np.random.default_rng(0))
    balls.positions[:2] = [[1, 1], [0, 0]]
    seen = balls.seen_from(np.array([1.0, 0.0]), np.pi / 2)
    assert np.allclose(seen[:2], [[1, 0], [0, 1]])
