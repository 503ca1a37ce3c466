from importlib.util import find_spec
from itertools import islice

import pytest

from clrl_ros import make_learner
from clrl_ros.errors import InputError
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.experiments.trial import run_trial
from clrl_ros.share import config_file

pytestmark = pytest.mark.skipif(not find_spec('mujoco'), reason='needs mujoco')


def trained(world, steps):
    learner = make_learner('fitted_cl', world.schema, seed=0)
    for _ in islice(interact(learner, world), steps):
        pass
    return learner


def test_the_tripod_is_fast_and_never_falls_where_random_actions_are_slow_and_fall():
    world = make_world('hexapod_gait')
    tripod, random = (world.evaluate(world.references()[name], 1) for name in ('tripod', 'random'))
    assert tripod['speed'] == tripod['tripod_speed'] > 0.2
    assert tripod['falls'] == 0
    assert random['speed'] < 0.12
    assert random['falls'] > 10


def test_the_reward_is_the_distance_less_a_penalty_for_each_fall():
    world = make_world('hexapod_gait')
    world.reset()
    start = world.simulation.physics.position[0]
    all_swing, all_push = 0, 63
    total = sum(world.step(action).reward for action in [all_swing, all_push] * 3)
    assert total == pytest.approx(world.simulation.physics.position[0] - start - 3 * 0.1, abs=0.002)


def test_features_follow_the_legs():
    world = make_world('hexapod_gait')
    world.reset()
    action = world.schema.action_index['lf=swing,lm=push,lr=push,rf=push,rm=push,rr=swing']
    active = world.schema.active(world.step(action).features)
    assert [name for name in active if name.endswith('front')] == ['lf.hip=front', 'rr.hip=front']
    assert {'body.roll=level', 'body.pitch=level'} < set(active)


@pytest.mark.learning
def test_the_default_learner_finds_a_fast_gait_with_no_falls():
    goal = {'figure': 'gait_score', 'at_least': 0.9}
    schedule = {'budget': 1800, 'first': 300, 'growth': 1.3, 'episodes': 1}
    cell = {'task': 'hexapod_gait', 'algorithm': 'fitted_cl', 'seed': 0}
    assert run_trial({**cell, 'goal': goal, 'schedule': schedule})['reached']


def test_a_limp_leg_ruins_the_tripod():
    world = make_world('hexapod_gait', disabled_leg='lm')
    figures = world.evaluate(world.references()['tripod'], 1)
    assert figures['speed'] < 0.1
    assert figures['falls'] > 5


@pytest.mark.learning
def test_a_learner_from_the_grid_world_completes_hexapod_chases():
    grid, hexapod = make_world('chase'), make_world('hexapod_chase')
    assert hexapod.schema == grid.schema
    figures = hexapod.evaluate(trained(grid, 10_000).policy(), 10)
    assert figures['completed'] >= 0.9
    assert figures['seconds'] <= 1.25 * figures['scripted_seconds']


@pytest.mark.parametrize(
    ('old', 'new', 'cause'),
    [
        ('topic: imu', 'topic: compass', "unknown sensor topic 'compass'.*imu"),
        ('topic: joint_trajectory', 'topic: legs', "unknown command topic 'legs'.*cmd_vel"),
    ],
)
def test_a_robot_file_with_a_topic_that_the_robot_lacks_is_refused(tmp_path, old, new, cause):
    edited = tmp_path / 'robot.yaml'
    edited.write_text(config_file('hexapod_gait.yaml').read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        make_world('hexapod_gait', robot=str(edited)).reset()
