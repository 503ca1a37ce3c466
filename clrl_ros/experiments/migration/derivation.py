"""A changed robot file's features, readings and reward inputs, derived from old steps."""

import numpy as np

from clrl_ros.experiments.migration.old_steps import OldSteps, OldValues
from clrl_ros.learning.experience.records import UNMEASURED
from clrl_ros.robot.file.definition import FEATURE, amount_text
from clrl_ros.robot.file.features import Detector
from clrl_ros.robot.file.rewards import MeasuredReward
from clrl_ros.robot.file.robot_file import Robot


def derive(old: OldSteps, robot: Robot) -> dict[str, OldValues]:
    """Every feature, reading and stored number of the robot file, by name."""
    columns: dict[str, OldValues] = {}
    for detector in robot.detectors:
        columns |= _detected(old, detector)
    for name, detector in robot.stored.numbers.items():
        columns[name] = old.measuring(detector.quantity, detector.topic)
    for name, index in robot.stored.amounts.items():
        columns[name] = _amount(old, robot.rewards.measured[index])
    return columns


def _detected(old: OldSteps, detector: Detector) -> dict[str, OldValues]:
    """What is unchanged is kept. Anything else is tested again, on the numbers between steps."""
    label = FEATURE + detector.name
    is_unchanged = label in old.definition.labelled and label not in old.changes
    number = old.measuring(detector.quantity, detector.topic)
    if detector.is_reading:
        return {detector.name: old.named(detector.name) if is_unchanged else _bounded(number)}
    levels = detector.test.levels_of(number.values)
    return {
        name: (old.named(name) if is_unchanged else old.nothing).otherwise(
            number.giving(levels == level)
        )
        for name, level in detector.levels.items()
    }


def _amount(old: OldSteps, term: MeasuredReward) -> OldValues:
    """As in a live step, what is absent counts as 0."""
    stored = old.measuring(amount_text(term), term.topic)
    if term.use == 'sum' or stored.known.all():
        return stored
    number = _bounded(old.measuring(term.quantity, term.topic))
    before, after = np.where(number.values == UNMEASURED, np.nan, number.values)
    amount = after if term.use == 'value' else np.vectorize(term.measure.change)(after, before)
    return stored.otherwise(number.giving(np.nan_to_num(amount)))


def _bounded(number: OldValues) -> OldValues:
    """Behind a threshold, a lidar's range is infinite where a reading has the lidar's limit."""
    values = number.values
    finite = values[np.isfinite(values) & (values != UNMEASURED)]
    return number.giving(values.clip(finite.min(), finite.max())) if finite.size else number
