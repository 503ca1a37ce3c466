"""The rewards and endings of old steps, by a changed robot file."""

from itertools import compress

import numpy as np

from clrl_ros.experiments.migration.old_steps import OldValues
from clrl_ros.learning.experience.records import NONE, UNMEASURED, Records
from clrl_ros.protocol.transition import Bits, Floats
from clrl_ros.robot.file.definition import scored_features
from clrl_ros.robot.file.rewards import RewardInputs
from clrl_ros.robot.file.robot_file import Robot


def rewards(records: Records, columns: dict[str, OldValues], robot: Robot) -> Floats:
    """A term whose input a step does not know pays nothing there. Actions are in the new order."""
    features = sorted(scored_features(robot.rewards, robot.episode))
    bits = np.zeros((len(records), len(features)), bool)
    for index, name in enumerate(features):
        bits[:, index] = columns[name].is_on[1]
    amounts = np.zeros((len(records), len(robot.rewards.measured)))
    for name, index in robot.stored.amounts.items():
        after = columns[name].values[1]
        amounts[:, index] = np.where(after == UNMEASURED, 0, after)
    actions = records[['action', 'previous_action']].tolist()
    steps = (
        RewardInputs(
            action, None if before == NONE else before, frozenset(compress(features, on)), x
        )
        for (action, before), on, x in zip(actions, bits.tolist(), map(tuple, amounts.tolist()))
    )
    return np.fromiter(map(robot.rewards.score, steps), float)


def endings(size: int, columns: dict[str, OldValues], robot: Robot) -> Bits:
    """In two rows, whether an ending is on before and after each step."""
    is_over = np.zeros((2, size), bool)
    for feature in robot.episode.end:
        is_over |= columns[feature].is_on
    return is_over
