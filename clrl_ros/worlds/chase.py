"""The ball chase of Luo, Bell and McCollum: catch three moving balls in order."""

from dataclasses import dataclass

import numpy as np

from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Outcome
from clrl_ros.settings import Settings, setting
from clrl_ros.worlds.world import FEATURES, Policy, World, defined

SIZE = 10
STAGES = 3
REWARD = 10.0
MAX_STEPS = 500
MOVES = {
    'north': (0, 1),
    'north_east': (1, 1),
    'east': (1, 0),
    'south_east': (1, -1),
    'south': (0, -1),
    'south_west': (-1, -1),
    'west': (-1, 0),
    'north_west': (-1, 1),
}
_STEPS = np.array([*MOVES.values(), (0, 0)])
_STAND = len(MOVES)
_TOWARDS = {move: action for action, move in enumerate(MOVES.values())}
_CLIPPED = np.array([*range(SIZE), SIZE - 1, 0])  # Indexed by a coordinate from -1 to SIZE.
_VALUES = {'bearing': range(-1, 2), 'offset': range(1 - SIZE, SIZE), 'absolute': range(SIZE)}


@dataclass(frozen=True)
class ChaseSettings(Settings):
    """How the chase is sensed and driven."""

    encoding: str = setting('bearing', 'How positions become features.', choices=tuple(_VALUES))
    balls: int = setting(STAGES, 'Balls; those after the third only distract.', STAGES, SIZE**2 - 1)
    noise: int = setting(0, 'Coin flips added to the features.', 0, 15_000)
    opaque: bool = setting(False, 'Shuffle the features, hide their names and give no context.')
    delay: int = setting(0, 'Steps by which each action comes late.', 0, 10)
    flip: float = setting(0.0, 'Chance that each feature is sensed wrongly.', 0, 0.5)


class Chase(World):
    """`positions` holds the (x, y) of the robot, then of each ball; `stage` is the target's row."""

    settings_type = ChaseSettings
    settings: ChaseSettings
    evaluation_episodes = 300

    def __init__(self, settings: ChaseSettings, seed: int) -> None:
        super().__init__(settings, seed)
        balls = [f'ball{number}' for number in range(1, settings.balls + 1)]
        if settings.encoding == 'absolute':
            variables = [f'{body}.{axis}' for body in ['robot', *balls] for axis in 'xy']
        else:
            variables = [f'{ball}.d{axis}' for ball in balls for axis in 'xy']
        values = _VALUES[settings.encoding]
        names = [f'stage={stage}' for stage in range(1, STAGES + 1)]
        names += [f'{variable}={value}' for variable in variables for value in values]
        names += [f'noise{number}' for number in range(settings.noise)]
        self._zero_bits = STAGES + len(values) * np.arange(len(variables)) - values[0]
        # The shuffle is part of the task, so it is the same for every seed.
        self._shuffle = np.random.default_rng(0).permutation(len(names))
        sensing = f'encoding: {settings.encoding}'
        if settings.opaque:
            schema = Schema([f'f{index}' for index in range(len(names))], list(MOVES))
            sensing += f', balls: {settings.balls}, noise: {settings.noise}, opaque: true'
        else:
            schema = Schema(names, list(MOVES), ['stage'])
        self.schema = defined(schema, 'chase', {FEATURES: sensing})
        self.positions = np.zeros((settings.balls + 1, 2), int)
        self.stage, self.steps = 1, 0
        self._under_way = [_STAND] * settings.delay

    def reset(self) -> Outcome:
        """Put the robot and the balls on distinct cells."""
        cells = self.rng.choice(SIZE**2, len(self.positions), replace=False)
        self.positions = np.column_stack(np.divmod(cells, SIZE))
        self.stage, self.steps = 1, 0
        self._under_way = [_STAND] * self.settings.delay
        return Outcome(self._sense())

    def step(self, action: int) -> Outcome:
        """Move the robot, then every ball; the target is caught after either move."""
        moves = (self.rng.random(len(self.positions)) * len(MOVES)).astype(int)
        self._under_way.append(action)
        moves[0] = self._under_way.pop(0)
        before = self.positions[self.stage].tolist()
        self.positions = _CLIPPED[self.positions + _STEPS[moves]]
        caught = self.positions[0].tolist() in (before, self.positions[self.stage].tolist())
        won = caught and self.stage == STAGES
        self.stage += caught and not won
        self.steps += 1
        return Outcome(self._sense(), REWARD * won, won, not won and self.steps >= MAX_STEPS)

    def references(self) -> dict[str, Policy]:
        """Random actions, and the chaser that heads straight for the target."""
        return {**super().references(), 'greedy': self._chase}

    def render(self) -> str:
        """`R` is the robot, a digit a ball still to catch, and `o` any other ball."""
        grid = [['.'] * SIZE for _ in range(SIZE)]
        for body, (x, y) in reversed(list(enumerate(self.positions.tolist()))):
            grid[y][x] = str(body) if self.stage <= body <= STAGES else 'o' if body else 'R'
        return '\n'.join(' '.join(row) for row in reversed(grid))

    def _chase(self, features: Bits, legal: Bits | None) -> int:
        robot = self.positions[0]
        for action in self._under_way:
            robot = _CLIPPED[robot + _STEPS[action]]
        dx, dy = np.sign(self.positions[self.stage] - robot).tolist()
        return _TOWARDS[dx, dy] if dx or dy else self._random(features, legal)

    def _sense(self) -> Bits:
        settings, values = self.settings, self.positions
        if settings.encoding != 'absolute':
            values = values[1:] - values[0]
        if settings.encoding == 'bearing':
            values = np.sign(values)
        features = np.zeros(len(self.schema.features), bool)
        features[self.stage - 1] = True
        features[self._zero_bits + values.ravel()] = True
        if settings.noise:
            features[-settings.noise :] = self.rng.random(settings.noise) < 0.5
        if settings.flip:
            features ^= self.rng.random(len(features)) < settings.flip
        return features[self._shuffle] if settings.opaque else features
