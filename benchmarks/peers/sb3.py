"""Stable-Baselines3's DQN and PPO on one of our worlds."""

from collections.abc import Callable

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import DummyVecEnv

from clrl_ros.experiments.examiner import Examiner
from clrl_ros.learning.learner import greedy
from clrl_ros.worlds.gym_env import WorldEnv
from clrl_ros.worlds.world import Policy, World

_HORIZON = 10**7
"""The length of training that SB3 is told of; its schedules are fractions of this."""


class _Training(gymnasium.Wrapper):
    """Scales rewards and counts steps. SB3 has no masks, so an illegal action is redrawn."""

    def __init__(
        self, env: WorldEnv, examiner: Examiner, reward_scale: float, parts: list[int] | None
    ) -> None:
        super().__init__(env)
        self._examiner, self._reward_scale, self._parts = examiner, reward_scale, parts
        if parts:
            self.action_space = gymnasium.spaces.MultiDiscrete(parts)

    def reset(self, **options):
        observation, info = self.env.reset(**options)
        self._legal = info.get('action_mask')
        return observation, info

    def step(self, action):
        if self._parts:
            action = np.ravel_multi_index(action, self._parts)
        if self._legal is not None and not self._legal[action]:
            action = self.np_random.choice(np.flatnonzero(self._legal))
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._legal = info.get('action_mask')
        self._examiner.count(terminated or truncated)
        return observation, reward * self._reward_scale, terminated, truncated, info


class _Examination(BaseCallback):
    """Tests the policy just after an update, so that no collected step is left unused."""

    def __init__(self, examiner: Examiner, policy: Policy) -> None:
        super().__init__()
        self._examiner, self._policy = examiner, policy
        self._finished = False

    def _on_rollout_start(self) -> None:
        self._finished = self._examiner.finished(self._policy)

    def _on_step(self) -> bool:
        return not self._finished


def train(
    algorithm: str, settings: dict, seed: int, worlds: Callable[[int], World], examiner: Examiner
) -> Policy:
    """Train, and return SB3's `predict`. Settings that are not taken out here are SB3's own."""
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    settings = dict(settings)
    reward_scale, parts = settings.pop('reward_scale', 1), settings.pop('parts', None)
    copies = settings.pop('environments', 1)
    env = DummyVecEnv([lambda: _Training(WorldEnv(worlds), examiner, reward_scale, parts)] * copies)
    if isinstance(settings['learning_rate'], list):
        first, last, steps = settings['learning_rate']
        settings['learning_rate'] = LinearSchedule(first, last, steps / _HORIZON)
    optimizer = {'fused': True, 'eps': 1e-5 if algorithm == 'ppo' else 1e-8}
    optimizer['weight_decay'] = settings.pop('weight_decay', 0)
    settings['policy_kwargs'] = {'net_arch': settings.pop('layers'), 'optimizer_kwargs': optimizer}
    # SB3 gives its copies of the world the seeds that follow this one, so runs are spaced out.
    settings.update(seed=seed * copies, device='cpu')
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
    def policy(features: np.ndarray, legal: np.ndarray | None) -> int:
        scores = network(torch.from_numpy(features).float()).numpy()
        if parts:
            choices = [part.argmax() for part in np.split(scores, np.cumsum(parts)[:-1])]
            return int(np.ravel_multi_index(choices, parts))
        return greedy(scores, legal)

    examiner.start()
    model.learn(_HORIZON, _Examination(examiner, policy), log_interval=None)
    return lambda features, legal: model.predict(features.astype(np.int8), deterministic=True)[0]
