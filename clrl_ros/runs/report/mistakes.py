"""The usual mistakes in a task, as the steps of a run show them."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import fdtrc

from clrl_ros.errors import listed
from clrl_ros.learning.learner import Learner
from clrl_ros.protocol.transition import Floats, Ints
from clrl_ros.runs.step_log import ENDINGS, StepTable

FEWEST_STEPS = 100
_TESTED_VALUES = 5_000_000
_TESTED_STEPS = 20_000
_BINS = 6
_CHANCE = 0.01
"""Of taking a reward that is pure noise for one that a sensor explains."""
_NEGLIGIBLE_DEGREE = 0.1


def usual_mistakes(table: StepTable, learner: Learner | None, idle: Sequence[str]) -> list[str]:
    """A sentence for each. `idle` are the sensor groups that never mattered."""
    intervals = list(learner.relevance_intervals().values()) if learner else []
    has_evidence = any(low > 0 for context in intervals for low, _ in context.values())
    found = list(_of_the_reward(table, has_evidence))
    # Without a reward to learn from, no sensor matters, and that is not the sensors' fault.
    can_judge_sensors = not found and len(idle) < len(table.schema.sensor_groups)
    found += _of_the_features(table)
    never = [
        table.schema.actions[index] for index in np.flatnonzero(~table.legal().any(0)).tolist()
    ]
    if never:
        found.append(f'Never legal: {listed(never)}. Check the guards that forbid them.')
    in_doubt = {g for c in intervals for g, (_, high) in c.items() if high >= _NEGLIGIBLE_DEGREE}
    if can_judge_sensors and (spare := [group for group in idle if group not in in_doubt]):
        found.append(
            f'Can be dropped: {listed(spare)}. The policy hardly uses these groups. Drop one at '
            'a time, and keep as hidden those that a guard, a reward or an ending needs.'
        )
    return found


def _of_the_reward(table: StepTable, has_evidence: bool) -> Iterator[str]:
    rewards = table.rows['reward']
    if np.ptp(rewards) == 0:
        can_end = (table.rows['ending'] >= ENDINGS.index('terminated')).any()
        outcome = (
            'So only the length of an episode tells good from bad.'
            if can_end and rewards[0]
            else 'So there is nothing to learn. Check its topics, or reward progress too.'
        )
        yield f'The reward never varies: it is {rewards[0]:g} at every step. {outcome}'
    elif not has_evidence and not _some_sensor_explains_the_reward(table):
        yield (
            'No sensor explains the reward: no feature or reading predicts it better than chance. '
            'Add one that senses what the reward depends on.'
        )


def _of_the_features(table: StepTable) -> Iterator[str]:
    schema, (first,) = table.schema, table.sensed(slice(1))
    packed, numbers = table.rows['features'], table.rows['readings']
    flipped = np.unpackbits(np.bitwise_or.reduce(packed ^ packed[0]), count=len(schema.features))
    same = ((numbers == numbers[0]) | (np.isnan(numbers) & np.isnan(numbers[0]))).all(0)
    stuck = []
    for column in np.flatnonzero(np.append(flipped == 0, same)).tolist():
        is_bit = column < len(schema.features)
        state = ('on' if first[column] else 'off') if is_bit else f'{first[column]:g}'
        stuck.append(f'{schema.sensed[column]} (always {state})')
    if stuck:
        yield f'Never changes: {listed(stuck)}. Check topics and thresholds with clrl detect.'


def _some_sensor_explains_the_reward(table: StepTable) -> bool:
    """F tests on what the action leaves of the reward, with Bonferroni's correction.

    Each feature or reading is tried before the step and after it, alone and for each action.
    """
    latest = slice(-min(_TESTED_STEPS, _TESTED_VALUES // len(table.schema.sensed)), None)
    rewards, sensed = table.rows['reward'][latest], table.sensed(latest)
    actions = np.unique(table.rows['action'][latest], return_inverse=True)[1]
    left = rewards - (np.bincount(actions, rewards) / np.bincount(actions))[actions]
    if np.abs(left).max() <= 1e-9 * np.abs(rewards).max():
        return False
    kinds, threshold = actions.max() + 1, _CHANCE / (4 * sensed.shape[1])
    for column in sensed.T:
        before = _binned(column)
        for bins in (before, np.append(before[1:], before[-1])):
            alone, by_action = (
                _p_value(left, bins, 1),
                _p_value(left, bins * kinds + actions, int(kinds)),
            )
            if min(alone, by_action) < threshold:
                return True
    return False


def _binned(column: Floats) -> Ints:
    """Bins of equal counts. NaN and infinite readings get their own."""
    if column.dtype == bool:
        return column.astype(np.intp)
    finite = column[np.isfinite(column)]
    if not len(finite):
        return np.isnan(column).astype(np.intp)
    edges = np.quantile(finite, np.linspace(0, 1, _BINS + 1), method='lower')
    return np.append(np.unique(edges), np.inf).searchsorted(column)


def _p_value(left: Floats, cells: Ints, known: int) -> float:
    """The chance of cell means this far from 0, of which `known` were fitted before."""
    counts, sums = np.bincount(cells), np.bincount(cells, left)
    filled = counts > 0
    added, free = filled.sum() - known, len(left) - filled.sum()
    if added < 1 or free < 1:
        return 1.0
    explained = (sums[filled] ** 2 / counts[filled]).sum()
    unexplained = max(left @ left - explained, 1e-12 * explained)
    return float(fdtrc(added, free, explained / added / (unexplained / free)))
