"""A Gymnasium observation space as named features and readings."""

import logging
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from clrl_ros import limits
from clrl_ros.errors import InputError, import_extra
from clrl_ros.protocol.transition import Floats, Sensed

spaces = import_extra('gymnasium').spaces

FEWEST_BINS = 7
_LOGGER = logging.getLogger(__name__)
_Keys = tuple[Any, ...]
_Encoder = tuple[list[str], Callable[[Any], Any]]


class GymObservations:
    """With `bins`, each number of a Box is cut at edges that come from `sample()`."""

    def __init__(self, space: Any, bins: int, sample: Callable[[], list[Any]]) -> None:
        self.features: list[str] = []
        self.readings: list[str] = []
        self.is_binned = False
        self._encoders: list[tuple[_Keys, Callable[[Any], Any]]] = []
        self._boxes: list[_Keys] = []
        sample = cache(sample)
        for leaf, path in _leaves(space, ()):
            name = '_'.join(['obs', *map(_label, path)])
            if isinstance(leaf, spaces.Box) and not bins:
                self.readings += _reading_names(leaf, path, name)
                self._boxes.append(path)
            elif isinstance(leaf, spaces.Box):
                self.is_binned = True
                self._add(path, _binned(leaf, name, bins, [_at(seen, path) for seen in sample()]))
            elif isinstance(leaf, spaces.Discrete | spaces.MultiBinary | spaces.MultiDiscrete):
                self._add(path, _discrete(leaf, name))
            else:
                _LOGGER.warning('leaving out %s: a %s is no array', name, type(leaf).__name__)
        if not self.features and not self.readings:
            raise InputError(f'cannot make features of the observation space {space}')

    def encode(self, observation: Any) -> Sensed:
        """The features, then the readings."""
        bits = [encode(_at(observation, path)) for path, encode in self._encoders]
        numbers = [np.ravel(_at(observation, path)).astype(float) for path in self._boxes]
        return np.concatenate(bits + numbers)

    def _add(self, path: _Keys, encoder: _Encoder) -> None:
        self.features += encoder[0]
        self._encoders.append((path, encoder[1]))


def _leaves(space: Any, path: _Keys) -> Iterator[tuple[Any, _Keys]]:
    """Each simple space inside Tuples and Dicts, with the keys that lead to it."""
    if isinstance(space, spaces.Tuple | spaces.Dict):
        for key in space.keys() if isinstance(space, spaces.Dict) else range(len(space)):
            yield from _leaves(space[key], (*path, key))
    else:
        yield space, path


def _label(key: Any) -> str:
    return '_'.join(str(key).split())


def _entries(space: Any, name: str) -> list[str]:
    prefix = name if name == 'obs' else f'{name}_'
    return [f'{prefix}{index}' for index in range(int(np.prod(space.shape)))]


def _reading_names(box: Any, path: _Keys, name: str) -> list[str]:
    """Under the key of a Dict, `goal` or `goal.0`, so that the key is the group."""
    size = int(np.prod(box.shape))
    if size > limits.READINGS:
        raise InputError(f'{size:,} readings is past the limit of {limits.READINGS:,}')
    if not path or not isinstance(path[0], str):
        return _entries(box, name)
    stem = '.'.join(map(_label, path))
    return [stem] if size == 1 else [f'{stem}.{index}' for index in range(size)]


def _at(observation: Any, path: _Keys) -> Any:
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


def _binned(box: Any, name: str, bins: int, samples: list[Any]) -> _Encoder:
    variables = _entries(box, name)
    names, encode = _one_hot(variables, [0] * len(variables), [bins] * len(variables))
    seen = np.reshape(samples, (-1, len(variables))).astype(float)
    edges = _edges(seen, np.array([box.low.ravel(), box.high.ravel()], float), bins)
    return names, lambda observation: encode((np.ravel(observation) > edges).sum(0))


def _discrete(space: Any, name: str) -> _Encoder:
    if isinstance(space, spaces.Discrete):
        return _one_hot([name], [space.start], [space.n])
    if isinstance(space, spaces.MultiBinary):
        return _entries(space, name), lambda observation: np.ravel(observation) != 0
    return _one_hot(_entries(space, name), space.start.ravel(), space.nvec.ravel())
