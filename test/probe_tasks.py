"""Small tasks, each with a trap for a learner that assumes too much, and a scripted best policy."""

import numpy as np

from clrl_ros import Schema
from clrl_ros.protocol.transition import Outcome
from clrl_ros.settings import Settings
from clrl_ros.worlds.world import World

MOVES = {'north': (0, 1), 'east': (1, 0), 'south': (0, -1), 'west': (-1, 0)}


class Probe(World):
    """Subclasses give `variables`, `start`, `move` and `best`; slow distractor bits are added."""

    variables = {}
    actions = ('a', 'b')
    context = ()
    distractors = 6
    limit = 60
    evaluation_episodes = 60

    def __init__(self, seed):
        super().__init__(Settings(), seed)
        self.names = [
            (name, value)
            for name, size in self.variables.items()
            for value in ([None] if size is bool else range(size))
        ]
        features = [name if value is None else f'{name}={value}' for name, value in self.names]
        features += [f'drift{index}' for index in range(self.distractors)]
        self.schema = Schema(features, self.actions, self.context)
        self.drift = self.rng.random(self.distractors) < 0.5

    def sense(self):
        self.drift ^= self.rng.random(self.distractors) < 0.03
        state = self.state
        own = [state[name] if value is None else state[name] == value for name, value in self.names]
        return np.concatenate([np.array(own, bool), self.drift])

    def start(self):
        return {
            name: int(self.rng.random() * (2 if size is bool else size))
            for name, size in self.variables.items()
        }

    def reset(self):
        self.state, self.steps = self.start(), 0
        return Outcome(self.sense())

    def step(self, action):
        reward, ended = self.move(self.state, action)
        self.steps += 1
        return Outcome(self.sense(), float(reward), ended, not ended and self.steps >= self.limit)

    def references(self):
        return {**super().references(), 'best': lambda *_: self.best(self.state)}

    def walk(self, action, width, height):
        dx, dy = list(MOVES.values())[action]
        self.state['x'] = min(max(self.state['x'] + dx, 0), width - 1)
        self.state['y'] = min(max(self.state['y'] + dy, 0), height - 1)
        return self.state['x'], self.state['y']


class OneStep(Probe):
    """The best action pays 1, and a tenth of all payments are reversed."""

    distractors = 0
    evaluation_episodes = 1500

    def move(self, state, action):
        return (action == self.best(state)) != (self.rng.random() < 0.1), True


class Gate(OneStep):
    """`bit4` matters only when four other bits are as they must be, one time in sixteen."""

    variables = {f'bit{index}': bool for index in range(24)}
    actions = ('a', 'b', 'c')

    def best(self, state):
        opened = state['bit0'] and state['bit1'] and not state['bit2'] and state['bit3']
        return 1 + state['bit4'] if opened else 0

    def move(self, state, action):
        return super().move(state, action)[0] * (8 if self.best(state) else 1), True


class HiddenGate(Gate):
    """As `Gate`, but nothing pays while the gate is shut, and no bit tells anything alone."""

    actions = ('a', 'b')

    def best(self, state):
        return state['bit4']

    def move(self, state, action):
        opened = state['bit0'] and state['bit1'] and not state['bit2'] and state['bit3']
        return opened * (1 if action == self.best(state) else -1), True


class Multiplexer(OneStep):
    """Three address bits say which of eight others gives the answer."""

    variables = {f'bit{index}': bool for index in range(11)}

    def best(self, state):
        return state[f'bit{3 + state["bit0"] + 2 * state["bit1"] + 4 * state["bit2"]}']


class Parity(OneStep):
    """The answer is whether two of twenty bits differ."""

    variables = {f'bit{index}': bool for index in range(20)}

    def best(self, state):
        return state['bit3'] ^ state['bit11']


class Lookup(OneStep):
    """Each of sixty symbols has its own answer, among coin flips."""

    variables = {'symbol': 60, **{f'bit{index}': bool for index in range(10)}}
    actions = tuple('abcdefgh')

    def best(self, state):
        return state['symbol'] ** 3 % 61 % 8


class Parts(Probe):
    """Each of seven parts of the action must copy its own bit: 128 actions, noisy rewards."""

    variables = {f'bit{index}': bool for index in range(12)}
    actions = tuple(
        ','.join(f'p{part}={action >> part & 1}' for part in range(7)) for action in range(128)
    )
    evaluation_episodes = 300

    def best(self, state):
        return sum(state[f'bit{part}'] << part for part in range(7))

    def move(self, state, action):
        return self.rng.normal(-(action ^ self.best(state)).bit_count(), 0.5), True


class Ledge(Probe):
    """Only negative rewards: each step costs 1, and the drop beside the path ends it at 50."""

    variables = {'x': 8, 'y': 4}
    actions = tuple(MOVES)

    def start(self):
        return {'x': int(self.rng.integers(3)), 'y': 1 + int(self.rng.integers(3))}

    def move(self, state, action):
        x, y = self.walk(action, 8, 4)
        return -50 if y == 0 and x < 7 else -1, y == 0

    def best(self, state):
        return 1 if state['x'] < 7 else 2


class Survive(Probe):
    """Wind pushes the robot along a plank; the only reward is the harm of falling off."""

    variables = {'x': 7, 'wind.east': bool}
    actions = ('west', 'stay', 'east')

    def start(self):
        return {'x': 3, 'wind.east': False}

    def move(self, state, action):
        state['x'] += action - 1 + (2 * state['wind.east'] - 1) * int(self.rng.integers(2))
        state['wind.east'] ^= self.rng.random() < 0.2
        fell = not 0 <= state['x'] < 7
        return -fell, fell

    def best(self, state):
        return 1 + np.sign(3 - state['x'])


class Opposite(Probe):
    """One mode must meet its target, and the other must keep away from its own."""

    variables = {'mode': 2, 'food.at': 7, 'foe.at': 7}
    actions = ('left', 'stay', 'right')
    context = ('mode',)
    limit = 20

    def move(self, state, action):
        for name in 'food.at', 'foe.at':
            state[name] = (state[name] - action + 1 + (self.rng.random() < 0.2)) % 7
        target = 'foe.at' if state['mode'] else 'food.at'
        if state[target] != 3:
            return 0, False
        state[target] = int(self.rng.choice([0, 1, 5, 6]))
        return 1 - 2 * state['mode'], False

    def best(self, state):
        if state['mode']:
            return 2 if state['foe.at'] < 3 else 0
        return 1 + np.sign(state['food.at'] - 3)


class Trap(Probe):
    """The context changes when the robot touches a lure, and nothing pays after that."""

    variables = {'stuck': 2, 'x': 6, 'y': 3}
    actions = tuple(MOVES)
    context = ('stuck',)
    limit = 30

    def start(self):
        return {'stuck': 0, 'x': 0, 'y': int(self.rng.integers(3))}

    def move(self, state, action):
        at = self.walk(action, 6, 3)
        state['stuck'] |= at in ((2, 0), (2, 1))
        won = at == (5, 0) and not state['stuck']
        return won, won

    def best(self, state):
        if state['x'] < 3:
            return 0 if state['y'] < 2 else 1
        return 1 if state['x'] < 5 else 2


class KeyDoor(Probe):
    """The only reward is at a far door, for a robot that has first fetched the key."""

    variables = {'x': 7, 'y': 7, 'key': bool}
    actions = tuple(MOVES)
    limit = 80

    def start(self):
        return {'x': int(self.rng.integers(3)), 'y': int(self.rng.integers(3)), 'key': False}

    def move(self, state, action):
        at = self.walk(action, 7, 7)
        state['key'] |= at == (0, 6)
        won = at == (6, 0) and state['key']
        return won, won

    def best(self, state):
        if state['key']:
            return 1 if state['x'] < 6 else 2
        return 3 if state['x'] else 0


class Lock(Probe):
    """Twenty right choices in a row pay 1; a wrong one starts over, and pays a little."""

    variables = {'pin': 20}
    distractors = 0
    evaluation_episodes = 1

    def start(self):
        return {'pin': 0}

    def move(self, state, action):
        if action != self.best(state):
            state['pin'] = 0
            return 0.001, False
        state['pin'] += 1
        return state['pin'] == 20, state['pin'] == 20

    def best(self, state):
        return state['pin'] ** 2 % 23 % 2


PROBES = {
    probe.__name__: probe
    for probe in (
        *(Gate, HiddenGate, Multiplexer, Parity, Lookup, Parts),
        *(Ledge, Survive, Opposite, Trap, KeyDoor, Lock),
    )
}


def score(probe, learner, seed=999):
    """The frozen policy's return, from 0 for random actions to 1 for the scripted best."""

    def earned(name):
        world = probe(seed)
        policies = {'learned': lambda *seen: learner.act(*seen, explore=False)}
        return world.evaluate((policies | world.references())[name])['mean_return']

    floor = earned('random')
    return (earned('learned') - floor) / (earned('best') - floor)
