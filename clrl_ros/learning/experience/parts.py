"""The parts of a schema's actions, over which the learner generalises."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clrl_ros.protocol.names import parts_of, value_of, variable_of
from clrl_ros.protocol.transition import Ints


class ActionParts:
    """Actions whose names show no parts are their own single part.

    A plain action beside ones with parts, such as `stand`, is one more value of every part.
    """

    def __init__(self, actions: tuple[str, ...]) -> None:
        split = [{variable_of(p): p for p in parts_of(name) if value_of(p)} for name in actions]
        self.size = len(actions)
        self.names = max(map(sorted, split), key=len)
        if len(self.names) < 2 or any(sorted(own) not in ([], self.names) for own in split):
            self.names = ['']
        self.labels = [
            [own.get(part, name) for own, name in zip(split, actions)] for part in self.names
        ]
        """For each part, its text in each action."""
        self.levels: list[Ints] = [np.unique(own, return_inverse=True)[1] for own in self.labels]
        """For each part, the number of its value in each action."""
        blocks = [own[:, None] == np.arange(own.max() + 1) for own in self.levels]
        self.codes: NDArray[Any] = np.pad(np.hstack(blocks), ((0, 1), (0, 0))).astype(np.float32)
        """A row for each action, with a 1 for each part's value. The last row is for no action."""
        self.part_of_code = np.repeat(np.arange(len(blocks)), [own.shape[1] for own in blocks])

    def past_names(self, group: str, lag: int) -> list[str]:
        """A name for each column of `codes`, such as `action.1_ago=north`."""
        names = []
        for part, labels in zip(self.names, self.labels):
            variable = '.'.join(filter(None, [group, part, f'{lag}_ago']))
            names += [
                f'{variable}={label.removeprefix(f"{part}=")}' for label in sorted(set(labels))
            ]
        return names


action_parts = lru_cache(8)(ActionParts)
