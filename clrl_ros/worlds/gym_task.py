"""Any Gymnasium environment with discrete actions as a task with named binary features."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from clrl_ros import limits
from clrl_ros.errors import InputError, import_extra
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats, Outcome
from clrl_ros.settings import Settings, setting
from clrl_ros.worlds.world import World

gymnasium = import_extra('gymnasium')
spaces = gymnasium.spaces

_CALIBRATION_STEPS = 1_000
_Encoder = tuple[list[str], Callable[[Any], Any]]


@dataclass(frozen=True)
class GymSettings(Settings):
    """How a Gymnasium environment is sensed."""

    bins: int = setting(12, 'Bins for each number of a Box observation.', 7, 100)
    max_steps: int = setting(
        0, "Steps an episode; 0 takes the environment's limit, or 1,000 if it has none.", 0, 10**9
    )


def _leaves(space: Any, name: str, path: tuple[Any, ...]) -> Iterator[tuple[Any, str, tuple]]:
    """Each simple space inside Tuples and Dicts, with its name and the keys that lead to it."""
    if isinstance(space, spaces.Tuple | spaces.Dict):
        for key in space.keys() if isinstance(space, spaces.Dict) else range(len(space)):
            label = '_'.join(str(key).split())
            yield from _leaves(space[key], f'{name}_{label}', (*path, key))
    else:
        yield space, name, path


def _at(observation: Any, path: tuple[Any, ...]) -> Any:
    return _at(observation[path[0]], path[1:]) if path else observation


def _one_hot(variables: list[str], starts: Any, sizes: Any) -> _Encoder:
    if np.sum(sizes) > limits.FEATURES:
        raise InputError(f'{np.sum(sizes):,} features is past the limit of {limits.FEATURES:,}')
    owner = np.repeat(np.arange(len(variables)), sizes)
    values = np.concatenate([np.arange(size) + at for at, size in zip(starts, sizes, strict=True)])
    names = [f'{variables[index]}={value}' for index, value in zip(owner, values, strict=True)]
    return names, lambda observation: np.ravel(observation)[owner] == values


def _edges(seen: Floats, bounds: Floats, bins: int) -> Floats:
    """Bins that random actions visit equally, and two more at each end, out towards the bounds."""
    inner = np.quantile(seen, np.linspace(0, 1, bins - 3)[1:-1], axis=0)
    middle = np.median(seen, axis=0)
    ends = inner[[0, -1]] - middle
    room = np.abs(bounds - middle) / (np.abs(ends) + 1e-12)
    reach = np.where(np.abs(bounds) < 1e9, np.clip((1 + room) / 2, 1, 20), 2)
    return np.concatenate([inner, middle + ends * reach**0.5, middle + ends * reach])


def _encoder(space: Any, name: str, bins: int, samples: Callable[[], list[Any]]) -> _Encoder:
    if isinstance(space, spaces.Discrete):
        return _one_hot([name], [space.start], [space.n])
    if not isinstance(space, spaces.MultiBinary | spaces.MultiDiscrete | spaces.Box):
        raise InputError(f'cannot make features of the observation space {space}')
    prefix = name if name == 'obs' else f'{name}_'
    variables = [f'{prefix}{index}' for index in range(int(np.prod(space.shape)))]
    if isinstance(space, spaces.MultiBinary):
        return variables, lambda observation: np.ravel(observation) != 0
    if isinstance(space, spaces.MultiDiscrete):
        return _one_hot(variables, space.start.ravel(), space.nvec.ravel())
    names, encode = _one_hot(variables, [0] * len(variables), [bins] * len(variables))
    seen = np.reshape(samples(), (-1, len(variables))).astype(float)
    edges = _edges(seen, np.array([space.low.ravel(), space.high.ravel()], float), bins)
    return names, lambda observation: encode((np.ravel(observation) > edges).sum(0))


class GymTask(World):
    """Box bins come from a fixed run of random actions, so they are the same for every seed."""

    settings_type = GymSettings

    def __init__(self, settings: GymSettings, seed: int, environment: str) -> None:
        super().__init__(settings, seed)
        try:
            self.env = gymnasium.make(environment, max_episode_steps=settings.max_steps or None)
        except (gymnasium.error.Error, ImportError) as error:
            raise InputError(f'cannot make gym:{environment}: {error}') from error
        if self.env.spec.max_episode_steps is None:
            self.env = gymnasium.wrappers.TimeLimit(self.env, 1_000)
        actions = self.env.action_space
        if not isinstance(actions, spaces.Discrete):
            raise InputError(f'gym:{environment} has actions {actions}; only Discrete ones work')
        self._first_action = int(actions.start)
        names, self._encoders = [], []
        for space, name, path in _leaves(self.env.observation_space, 'obs', ()):
            features, encode = _encoder(
                space,
                name,
                settings.bins,
                lambda path=path: self._calibrate(path),  # type: ignore[misc]
            )
            names += features
            self._encoders.append((path, encode))
        self.schema = Schema(names, [f'action{actions.start + i}' for i in range(actions.n)])
        self.env.reset(seed=int(self.rng.integers(2**31)))

    def reset(self) -> Outcome:
        """Start an episode."""
        return Outcome(self._sense(self.env.reset()[0]))

    def step(self, action: int) -> Outcome:
        """Execute an action."""
        observation, reward, terminated, truncated, _ = self.env.step(self._first_action + action)
        features = self._sense(observation)
        return Outcome(features, float(reward), bool(terminated), truncated and not terminated)

    def _sense(self, observation: Any) -> Bits:
        return np.concatenate([encode(_at(observation, path)) for path, encode in self._encoders])

    def _calibrate(self, path: tuple[Any, ...]) -> list[Any]:
        self.env.action_space.seed(0)
        seen = [np.array(_at(self.env.reset(seed=0)[0], path))]
        while len(seen) < _CALIBRATION_STEPS:
            observation, _, terminated, truncated, _ = self.env.step(self.env.action_space.sample())
            seen.append(np.array(_at(observation, path)))
            if terminated or truncated:
                self.env.reset()
        return seen
