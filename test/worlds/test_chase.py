"""The rules and the encodings of the ball chase."""

import numpy as np
import pytest

from clrl_ros.experiments.tasks import make_world


def placed(*positions, seed=0, stage=1, **settings):
    world = make_world('chase', seed, **settings)
    world.positions, world.stage = np.array(positions), stage
    return world


def go(world, action):
    return world.step(world.schema.action_index[action])


@pytest.mark.parametrize(
    ('name', 'episodes', 'steps'), [('greedy', 1500, 13.44), ('random', 200, 267)]
)
def test_the_references_take_the_known_number_of_steps(name, episodes, steps):
    world = make_world('chase', 5)
    measured = world.evaluate(world.references()[name], episodes)['mean_steps']
    assert measured == pytest.approx(steps, rel=0.03 if name == 'greedy' else 0.1)


def test_only_the_target_is_caught_and_only_one_a_step():
    world = placed((4, 4), (5, 5), (5, 5), (5, 5))
    assert go(world, 'north_east')[1:4] == (0, False, False)
    assert world.stage == 2
    world = placed((4, 4), (9, 9), (5, 5), (5, 5))
    go(world, 'north_east')
    assert world.stage == 1


def test_the_third_catch_pays_and_terminates():
    assert go(placed((4, 4), (0, 0), (9, 9), (3, 4), stage=3), 'west')[1:4] == (10, True, False)


def test_each_axis_is_clipped_at_the_walls():
    world = placed((0, 8), (5, 5), (5, 5), (5, 5))
    for _ in range(2):
        go(world, 'north_west')
    assert world.positions[0].tolist() == [0, 9]


def test_an_episode_is_truncated_at_500_steps():
    world = placed((0, 0), (9, 9), (9, 9), (9, 9))
    world.steps = 498
    assert [go(world, 'south').truncated for _ in range(2)] == [False, True]


@pytest.mark.parametrize('encoding', ['bearing', 'offset', 'absolute'])
def test_features_name_the_positions(encoding):
    world = make_world('chase', 3, encoding=encoding)
    active = world.schema.active(world.reset().features)
    (x, y), (ball_x, ball_y) = world.positions[[0, 2]]
    expected = {
        'bearing': {f'ball2.dx={np.sign(ball_x - x)}', f'ball2.dy={np.sign(ball_y - y)}'},
        'offset': {f'ball2.dx={ball_x - x}', f'ball2.dy={ball_y - y}'},
        'absolute': {f'robot.x={x}', f'ball2.y={ball_y}'},
    }
    assert expected[encoding] | {'stage=1'} <= set(active)
    assert len(active) == (9 if encoding == 'absolute' else 7)


def test_a_late_action_moves_the_robot_after_the_delay():
    world = make_world('chase', delay=2)
    world.reset()
    world.positions[0] = 5, 5
    path = []
    for action in ('north', 'east', 'west', 'west'):
        world.step(world.schema.action_index[action])
        path.append(world.positions[0].tolist())
    assert path == [[5, 5], [5, 5], [5, 6], [6, 6]]


def test_flipped_features_are_wrong_that_often():
    world = make_world('chase', flip=0.05)
    later_stages = [world.reset().features[1:3] for _ in range(2000)]
    assert 0.04 < np.mean(later_stages) < 0.06
