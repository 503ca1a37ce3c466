"""Gymnasium environments as tasks, and the chase as an environment."""

import numpy as np
import pytest

from clrl_ros.errors import InputError
from clrl_ros.experiments.tasks import make_world


@pytest.fixture
def gymnasium():
    return pytest.importorskip('gymnasium')


def test_the_chase_passes_the_checker(gymnasium):
    from gymnasium.utils.env_checker import check_env

    env = gymnasium.make('clrl_ros.worlds.gym_env:clrl_ros/Chase-v0', balls=4)
    check_env(env.unwrapped)
    assert env.observation_space.n == 27


def test_each_kind_of_observation_becomes_named_features(gymnasium):
    spaces = gymnasium.spaces

    class Mixed(gymnasium.Env):
        action_space = spaces.Discrete(2, start=-1)
        observation_space = spaces.Tuple(
            [spaces.Discrete(3, start=5), spaces.MultiBinary(2), spaces.Box(0, 1, (1,), float)]
        )

        def reset(self, seed=None, options=None):
            super().reset(seed=seed)
            return (6, np.array([0, 1], np.int8), np.array([0.99])), {}

        def step(self, action):
            seen = (5, np.zeros(2, np.int8), self.np_random.random(1))
            return seen, float(action), False, False, {}

    gymnasium.register('Mixed-v0', Mixed)
    world = make_world('gym:Mixed-v0', bins=8)
    assert world.schema.active(world.reset().features) == ['obs_0=6', 'obs_1_1', 'obs_2_0=7']
    assert world.step(0).reward == -1
    assert world.play(lambda *_: 0)[0] == 1000


@pytest.mark.parametrize(('name', 'cause'), [('Pendulum-v1', 'only Discrete'), ('No-v0', 'No')])
def test_an_unusable_environment_is_refused(gymnasium, name, cause):
    with pytest.raises(InputError, match=cause):
        make_world(f'gym:{name}')
