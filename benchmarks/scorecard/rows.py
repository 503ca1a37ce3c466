"""The scorecard's tasks, each with its goal and the cap that every learner gets."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name

from clrl_ros import Transition
from clrl_ros.experiments.examiner import Goal
from clrl_ros.experiments.tasks import make_world
from clrl_ros.worlds.world import World

GREEDY_CHASER_STEPS = 13.44
TROT_SPEED = 0.65  # m/s


@dataclass(frozen=True)
class Row:
    """`task` is a task of the package, or a `module:Class` in `worlds/`."""

    title: str
    task: str
    goal: Goal
    episodes: int
    """Of each check."""
    cap: int
    """The latest step at which a run may settle."""
    settings: dict = field(default_factory=dict)
    is_crash: Callable[[Transition], bool] | None = None
    past_actions: int = 0
    past_observations: int = 0
    """With `past_actions`, the history that the task needs. Only the peers are told."""
    same_for_peers: str = ''
    """A row that is the same task to a learner which reads no names."""

    def make(self, seed: int) -> World:
        if self.task.startswith('.'):
            return resolve_name(f'{__package__}.worlds{self.task}')(seed)
        return make_world(self.task, seed, **self.settings)


def _ends(step: Transition) -> bool:
    return step.terminated


def _ends_unpaid(step: Transition) -> bool:
    return step.terminated and step.reward <= 0


def _chase(title: str, steps: float = round(1.1 * GREEDY_CHASER_STEPS, 2), **settings) -> Row:
    goal = Goal('mean_steps', at_most=steps)
    return Row(title, 'chase', goal, 500, 80_000, settings, past_actions=settings.get('delay', 0))


def _gym(title: str, name: str, least: float, episodes: int, cap: int, is_crash=None) -> Row:
    goal = Goal('mean_return', least)
    return Row(title, f'gym:{name}', goal, episodes, cap, is_crash=is_crash)


ROWS = {
    'rover': Row(
        'Rover',
        '.rover:Rover',
        Goal('success', 0.9),
        100,
        20_000,
        is_crash=_ends_unpaid,
        past_actions=1,
    ),
    'go2': Row(
        'Go2',
        '.go2:Go2',
        Goal('speed', round(0.7 * TROT_SPEED, 3)),
        5,
        5_000,
        is_crash=_ends,
        past_actions=1,
    ),
    'hexapod': Row('Hexapod', 'hexapod_gait', Goal('gait_score', 0.9), 2, 2_500, past_actions=1),
    'chase': _chase('Chase'),
    'chase_opaque': replace(_chase('Chase, opaque names', opaque=True), same_for_peers='chase'),
    'chase_coins': _chase('Chase, 1,000 coin flips', noise=1000),
    'chase_distractors': _chase('Chase, 30 more balls', balls=33),
    'chase_offset': _chase('Chase, `offset`', encoding='offset'),
    'chase_absolute': _chase('Chase, `absolute`', encoding='absolute'),
    'chase_late': _chase('Chase, one step late', 30, delay=1),
    'chase_later': _chase('Chase, two steps late', 36, delay=2),
    'chase_flipped': _chase('Chase, 5% flipped', 18, flip=0.05),
    'cue': Row('Cue', '.puzzles:Cue', Goal('mean_return', 0.95), 100, 5_000, past_observations=3),
    'multiplexer': Row(
        '20-bit multiplexer', '.puzzles:Multiplexer', Goal('mean_return', 0.98), 2_000, 60_000
    ),
    'tic_tac_toe': Row('Tic-tac-toe', 'tic_tac_toe', Goal('regret', at_most=2), 1, 10_000),
    'taxi': _gym('Taxi', 'Taxi-v4', 7.4, 500, 30_000),
    'frozen_lake': _gym('FrozenLake 8x8', 'FrozenLake8x8-v1', 0.8, 200, 60_000, _ends_unpaid),
    'empty_room': _gym(
        'MiniGrid Empty-Random-6x6', 'minigrid:MiniGrid-Empty-Random-6x6-v0', 0.9, 50, 30_000
    ),
    'door_key': _gym('MiniGrid DoorKey-5x5', 'minigrid:MiniGrid-DoorKey-5x5-v0', 0.9, 50, 50_000),
    'cart_pole': _gym('CartPole', 'CartPole-v1', 475, 20, 50_000, _ends),
    'acrobot': _gym('Acrobot', 'Acrobot-v1', -110, 30, 50_000),
    'mountain_car': _gym('MountainCar', 'MountainCar-v0', -120, 30, 100_000),
    'lunar_lander': _gym('LunarLander', 'LunarLander-v3', 100, 30, 60_000, _ends_unpaid),
}
