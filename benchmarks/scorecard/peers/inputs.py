"""What a peer sees: our features and readings, and the history that the task needs."""

from collections import deque
from collections.abc import Callable

import numpy as np

from benchmarks.scorecard.rows import Row
from clrl_ros import Schema
from clrl_ros.protocol.names import parts_of
from clrl_ros.protocol.transition import Outcome
from clrl_ros.worlds.world import World


def action_codes(schema: Schema) -> np.ndarray:
    """A row for each action, with a 1 for each of its parts."""
    parts = [parts_of(action) for action in schema.actions]
    columns = dict.fromkeys(part for own in parts for part in own)
    return np.array([[part in own for part in columns] for own in parts], np.float32)


class Stack:
    """Appends past observations, then past actions; zeros stand for those before the episode."""

    def __init__(self, row: Row, schema: Schema) -> None:
        self._row, self._codes, self._width = row, action_codes(schema), len(schema.sensed)
        self.reset()
        self.size = len(self.observe(np.zeros(self._width)))

    def reset(self) -> None:
        frames, actions = self._row.past_observations + 1, self._row.past_actions
        self._frames = deque([np.zeros(self._width)] * frames, frames)
        self._actions = deque([0 * self._codes[0]] * actions, actions)

    def observe(self, features: np.ndarray) -> np.ndarray:
        self._frames.appendleft(features)
        return np.concatenate([*self._frames, *self._actions], dtype=np.float32)

    def act(self, action: int) -> None:
        self._actions.appendleft(self._codes[action])


class StackedWorld(World):
    """A row's world with stacked inputs in place of its features, to train on."""

    def __init__(self, row: Row, seed: int) -> None:
        self._world = row.make(seed)
        super().__init__(self._world.settings, seed)
        self.schema = self._world.schema
        self.stack = Stack(row, self.schema)

    def reset(self) -> Outcome:
        self.stack.reset()
        return self._stacked(self._world.reset())

    def step(self, action: int) -> Outcome:
        self.stack.act(action)
        return self._stacked(self._world.step(action))

    def _stacked(self, outcome: Outcome) -> Outcome:
        return outcome._replace(features=self.stack.observe(outcome.features))


class StackedPolicy:
    """A policy over stacked inputs, to check on the row's own world."""

    def __init__(self, row: Row, schema: Schema, choose: Callable) -> None:
        self._stack, self._choose = Stack(row, schema), choose

    def reset(self) -> None:
        self._stack.reset()

    def __call__(self, features: np.ndarray, legal: np.ndarray | None) -> int:
        action = self._choose(self._stack.observe(features), legal)
        self._stack.act(action)
        return action
