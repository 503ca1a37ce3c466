import numpy as np
import pytest

from clrl_ros.robot.detectors import UNKNOWN, Above, Below, Between, Bins, Equals


def levels(test, values):
    found = [UNKNOWN]
    for value in values:
        found.append(int(test.level(value, found[-1])))
    return found[1:]


@pytest.mark.parametrize(
    ('test', 'values', 'expected'),
    [
        (Above(1), [0.9, 1, 1.1], [0, 0, 1]),
        (Below(1), [0.9, 1, 1.1], [1, 0, 0]),
        (Between(1, 2), [0.9, 1, 2, 2.1], [0, 1, 1, 0]),
        (Bins((0, 1)), [-np.inf, 0, 0.5, 1, np.inf], [0, 1, 1, 2, 2]),
        (Equals((1,)), [0, 1, 2], [0, 1, 0]),
        (Equals(('walk', 'trot')), ['trot', 'sit'], [1, 0]),
        (Equals((0.1,)), [float(np.float32(0.1)), 0.1001], [1, 0]),
    ],
)
def test_each_test_has_its_stated_edges(test, values, expected):
    assert levels(test, values) == expected


@pytest.mark.parametrize(
    ('test', 'values', 'expected'),
    [
        (Above(1, 0.2), [0.9, 1.1, 0.9, 0.7, 0.9], [0, 1, 1, 0, 0]),
        (Below(1, 0.2), [1.1, 0.9, 1.1, 1.3, 1.1], [0, 1, 1, 0, 0]),
        (Between(1, 2, 0.2), [0.9, 1.5, 2.1, 0.9, 2.3], [0, 1, 1, 1, 0]),
        (Bins((0, 1), 0.2), [0.1, -0.1, -0.3, 0.1, 1.1, 0.9, 0.7], [1, 1, 0, 0, 2, 2, 1]),
    ],
)
def test_hysteresis_holds_a_level_within_its_margin(test, values, expected):
    assert levels(test, values) == expected
