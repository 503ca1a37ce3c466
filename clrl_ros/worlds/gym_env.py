"""Our worlds as Gymnasium environments. Importing this module registers `clrl_ros/Chase-v0`."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from clrl_ros.protocol.transition import Outcome
from clrl_ros.worlds.chase import Chase, ChaseSettings
from clrl_ros.worlds.world import World

Vector = NDArray[np.int8]


class WorldEnv(gymnasium.Env[Vector, Any]):
    """Observations are a world's features; `info['action_mask']` is there if some are illegal."""

    metadata = {'render_modes': ['ansi'], 'render_fps': 5}

    def __init__(self, make_world: Callable[[int], World], render_mode: str | None = None) -> None:
        self._make_world = make_world
        self.world = make_world(int(self.np_random.integers(2**31)))
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.MultiBinary(len(self.world.schema.features))
        self.action_space = gymnasium.spaces.Discrete(len(self.world.schema.actions))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        """Start an episode; a seed gives the episodes that the world of that seed gives."""
        super().reset(seed=seed)
        if seed is not None:
            self.world = self._make_world(seed)
        outcome = self.world.reset()
        return outcome.features.astype(np.int8), _info(outcome)

    def step(self, action: Any) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        """Execute an action."""
        outcome = self.world.step(int(action))
        features, reward, terminated, truncated = outcome[:4]
        return features.astype(np.int8), reward, terminated, truncated, _info(outcome)

    def render(self) -> Any:
        """Draw the world as text."""
        return self.world.render() if self.render_mode else None


def _info(outcome: Outcome) -> dict[str, Any]:
    return {} if outcome.legal is None else {'action_mask': outcome.legal.astype(np.int8)}


class ChaseEnv(WorldEnv):
    """The ball chase; keywords are those of `ChaseSettings`."""

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        checked = ChaseSettings.build(settings, 'chase')
        super().__init__(lambda seed: Chase(checked, seed), render_mode)


gymnasium.register('clrl_ros/Chase-v0', f'{__name__}:ChaseEnv')
