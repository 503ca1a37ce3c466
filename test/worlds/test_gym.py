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


def register(gymnasium, observations, actions, observation, info=None):
    """Name an environment that always shows the same, and lists what it was asked to do."""
    calls = []

    class Fixed(gymnasium.Env):
        observation_space, action_space = observations, actions

        def reset(self, seed=None, options=None):
            super().reset(seed=seed)
            calls.append('reset')
            return observation, dict(info or {})

        def step(self, action):
            assert action in self.action_space
            calls.append(np.asarray(action).tolist())
            return observation, 0.0, False, False, dict(info or {})

    name = f'Fixed{len(gymnasium.registry)}-v0'
    gymnasium.register(name, Fixed, disable_env_checker=True)
    return f'gym:{name}', calls


def test_a_box_gives_readings_in_groups_with_no_step_unasked(gymnasium, caplog):
    spaces = gymnasium.spaces
    box = {size: spaces.Box(-np.inf, np.inf, (size,)) for size in (1, 2)}
    space = spaces.Dict(goal=box[2], range=box[1], mode=spaces.Discrete(2), task=spaces.Text(9))
    seen = {'goal': np.array([0.5, -1]), 'range': np.array([np.inf]), 'mode': 1, 'task': 'go'}
    task, calls = register(gymnasium, space, spaces.Discrete(2), seen)
    world = make_world(task, bins=0)
    features = world.reset().features
    assert world.schema.numbers(features) == {'goal.0': 0.5, 'goal.1': -1, 'range': np.inf}
    assert world.schema.active(features) == ['obs_mode=1']
    assert calls == ['reset']
    assert 'leaving out obs_task' in caplog.text


@pytest.mark.parametrize('mask', [([0, 1], [1, 0, 1]), np.array([0, 1, 1, 0, 1])])
def test_multi_discrete_actions_are_parts_with_a_mask_for_each(gymnasium, mask):
    spaces = gymnasium.spaces
    actions = spaces.MultiDiscrete([2, 3], start=[0, -1])
    task, calls = register(gymnasium, spaces.Discrete(1), actions, 0, {'action_mask': mask})
    world = make_world(task)
    legal = np.flatnonzero(world.reset().legal)
    names = [world.schema.actions[action] for action in legal]
    assert names == ['action0=1,action1=-1', 'action0=1,action1=1']
    world.step(legal[0])
    assert calls[-1] == [1, -1]


def test_a_mask_of_the_wrong_size_is_refused(gymnasium):
    space = gymnasium.spaces.Discrete(3)
    task, _ = register(gymnasium, space, space, 0, {'action_mask': np.ones(2)})
    with pytest.raises(InputError, match='action_mask has 2 entries'):
        make_world(task).reset()
