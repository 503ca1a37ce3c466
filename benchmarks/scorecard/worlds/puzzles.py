"""Two small tasks: one needs memory, and one a deep conjunction."""

import numpy as np

from clrl_ros import Schema
from clrl_ros.protocol.transition import Outcome
from clrl_ros.settings import Settings
from clrl_ros.worlds.world import World


class Cue(World):
    """A cue shows once. Three steps later, going to its side pays 1 and to the other -1."""

    WAIT = 3
    schema = Schema(
        ['cue=left', 'cue=right', *(f'time={step}' for step in range(WAIT + 1))], ['left', 'right']
    )

    def __init__(self, seed):
        super().__init__(Settings(), seed)

    def reset(self):
        self.side = int(self.rng.integers(2))
        self.time = 0
        return Outcome(self.schema.encode([self.schema.features[self.side], 'time=0']))

    def step(self, action):
        if self.time == self.WAIT:
            return Outcome(self.schema.encode(), 1.0 if action == self.side else -1.0, True)
        self.time += 1
        return Outcome(self.schema.encode([f'time={self.time}']))


class Multiplexer(World):
    """Four bits say which of sixteen others is the answer, which pays 1. An episode is one step."""

    ADDRESS_BITS = 4
    schema = Schema([f'bit{index}' for index in range(20)], ['off', 'on'])

    def __init__(self, seed):
        super().__init__(Settings(), seed)

    def reset(self):
        self.bits = self.rng.random(len(self.schema.features)) < 0.5
        return Outcome(self.bits)

    def step(self, action):
        address = self.bits[: self.ADDRESS_BITS] @ 2 ** np.arange(self.ADDRESS_BITS)
        return Outcome(self.bits, float(action == self.bits[self.ADDRESS_BITS + address]), True)
