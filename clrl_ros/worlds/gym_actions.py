"""A Gymnasium action space as named actions, and its masks as the legal ones."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from clrl_ros import limits
from clrl_ros.errors import InputError, import_extra
from clrl_ros.protocol.names import action_of
from clrl_ros.protocol.transition import Bits

spaces = import_extra('gymnasium').spaces


class GymActions:
    """`Discrete` gives plain actions, and `MultiDiscrete` the product of its parts."""

    def __init__(self, space: Any, environment: str) -> None:
        if not isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
            raise InputError(
                f'gym:{environment} has actions {space}; only Discrete and MultiDiscrete ones work'
            )
        self._space, self._plain = space, isinstance(space, spaces.Discrete)
        sizes = np.ravel(space.n if self._plain else space.nvec).tolist()
        if math.prod(sizes) > limits.ACTIONS:
            raise InputError(
                f'{math.prod(sizes):,} actions is past the limit of {limits.ACTIONS:,}'
            )
        levels = np.array(list(np.ndindex(*sizes)))
        self._values = levels + np.ravel(space.start)
        self._mask_size = sum(sizes)
        self._mask_entries = levels + np.cumsum([0, *sizes[:-1]])
        if self._plain:
            self.names = [f'action{value}' for (value,) in self._values]
        else:
            self.names = [
                action_of(f'action{part}={value}' for part, value in enumerate(values))
                for values in self._values
            ]

    def __getitem__(self, action: int) -> Any:
        """What the environment's `step` takes."""
        values = self._values[action]
        if self._plain:
            return int(values[0])
        return values.astype(self._space.dtype).reshape(self._space.shape)

    def legal(self, info: Mapping[str, Any]) -> Bits | None:
        """Read `action_mask`. With parts it is one mask for each, as a tuple or end to end."""
        if info.get('action_mask') is None:
            return None
        mask = np.concatenate(info['action_mask'], axis=None) != 0
        if len(mask) != self._mask_size:
            raise InputError(
                f'action_mask has {len(mask)} entries, and {self._space} needs {self._mask_size}'
            )
        legal: Bits = mask[self._mask_entries].all(1)
        return legal
