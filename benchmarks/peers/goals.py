"""The tasks of the comparison, and what counts as having learned each."""

from typing import NamedTuple

GREEDY_CHASER_STEPS = 13.44


class Task(NamedTuple):
    """A world, a `Goal` for the frozen policy, and the `Schedule` on which that is tested."""

    title: str
    world: str
    settings: dict
    goal: dict
    schedule: dict


def _chase(title: str, **settings: object) -> Task:
    goal = {'figure': 'mean_steps', 'at_most': round(1.1 * GREEDY_CHASER_STEPS, 2)}
    return Task(title, 'chase', settings, goal, {'first': 250, 'episodes': 300})


def _gym(title: str, name: str, at_least: float, **schedule: int) -> Task:
    return Task(title, f'gym:{name}', {}, {'figure': 'mean_return', 'at_least': at_least}, schedule)


TASKS = {
    'chase': _chase('Chase'),
    'chase_noise': _chase('Chase, 1,000 coin flips', noise=1000),
    'chase_distractors': _chase('Chase, 30 distractor balls', balls=33),
    'chase_offset': _chase('Chase, `offset`', encoding='offset'),
    'chase_opaque': _chase('Chase, opaque names', opaque=True),
    'chase_absolute': _chase('Chase, `absolute`', encoding='absolute'),
    'tic_tac_toe': Task(
        'Tic-tac-toe (matches)',
        'tic_tac_toe',
        {},
        {'figure': 'regret', 'at_most': 2},
        {'first': 30, 'episodes': 1, 'unit': 'episodes'},
    ),
    'taxi': _gym('Taxi', 'Taxi-v4', 7.4, first=1000, episodes=300),
    'frozen_lake': _gym('FrozenLake 8x8', 'FrozenLake8x8-v1', 0.8, first=1000, episodes=200),
    'cart_pole': _gym('CartPole', 'CartPole-v1', 450, first=250, episodes=20),
    'hexapod_gait': Task(
        'Hexapod gait',
        'hexapod_gait',
        {},
        {'figure': 'gait_score', 'at_least': 0.9},
        {'first': 100, 'episodes': 2},
    ),
}
