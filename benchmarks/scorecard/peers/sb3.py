"""Stable-Baselines3's DQN and PPO on a row's world."""

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from benchmarks.scorecard.peers.inputs import StackedPolicy, StackedWorld
from benchmarks.scorecard.rows import Row
from benchmarks.scorecard.settling import Settling
from clrl_ros import Transition
from clrl_ros.learning.learner import greedy
from clrl_ros.worlds.world import Policy

_HORIZON = 10**7
"""The length of training that SB3 is told of; its schedules are fractions of this."""


class _Training(gymnasium.Env):
    """Scales rewards and counts steps. SB3 has no masks, so an illegal action is redrawn."""

    def __init__(self, world: StackedWorld, settling: Settling, reward_scale: float) -> None:
        self._world, self._settling, self._reward_scale = world, settling, reward_scale
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (world.stack.size,))
        self.action_space = gymnasium.spaces.Discrete(len(world.schema.actions))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self._now = self._world.reset()
        return self._now.features, {}

    def step(self, action):
        before = self._now
        if before.legal is not None and not before.legal[action]:
            action = self.np_random.choice(np.flatnonzero(before.legal))
        self._now = now = self._world.step(int(action))
        self._settling.count(Transition.between(before, action, now))
        return now.features, now.reward * self._reward_scale, now.terminated, now.truncated, {}


class _Checks(BaseCallback):
    """Checks the policy just after an update, so that no collected step is left unused."""

    def __init__(self, settling: Settling, policy: Policy) -> None:
        super().__init__()
        self._settling, self._policy = settling, policy
        self._finished = False

    def _on_rollout_start(self) -> None:
        self._finished = self._settling.finished(self._policy)

    def _on_step(self) -> bool:
        return not self._finished


def train(row: Row, seed: int, settling: Settling, algorithm: str, **settings) -> None:
    """Train until `settling` is finished. Settings that are not taken out here are SB3's own."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.distributions.Distribution.set_default_validate_args(False)
    copies, reward_scale = settings.pop('n_envs', 1), settings.pop('reward_scale', 1)
    worlds = [StackedWorld(row, seed * copies + copy) for copy in range(copies)]
    env = DummyVecEnv([lambda w=world: _Training(w, settling, reward_scale) for world in worlds])
    if normalize := settings.pop('normalize', False):
        env = VecNormalize(env, gamma=settings['gamma'])
    for name in ('learning_rate', 'clip_range'):
        if isinstance(settings.get(name), list):
            first, last, steps = settings[name]
            settings[name] = LinearSchedule(first, last, steps / _HORIZON)
    optimizer = {'fused': True, 'eps': 1e-5 if algorithm == 'ppo' else 1e-8}
    settings['policy_kwargs'] = {'net_arch': settings.pop('layers'), 'optimizer_kwargs': optimizer}
    settings.update(seed=seed, device='cpu')
    if algorithm == 'dqn':
        settings['exploration_fraction'] = settings.pop('exploration_steps') / _HORIZON
        model = DQN('MlpPolicy', env, **settings)
        network = model.q_net.q_net
    else:
        model = PPO('MlpPolicy', env, **settings)
        network = torch.nn.Sequential(
            model.policy.mlp_extractor.policy_net, model.policy.action_net
        )

    @torch.no_grad()
    def choose(inputs: np.ndarray, legal: np.ndarray | None) -> int:
        inputs = env.normalize_obs(inputs) if normalize else inputs
        return greedy(network(torch.from_numpy(inputs)).numpy(), legal)

    checks = _Checks(settling, StackedPolicy(row, worlds[0].schema, choose))
    settling.start()
    model.learn(_HORIZON, checks, log_interval=None)
