import numpy as np
import pytest

from clrl_ros.robot.sensing import detectors
from clrl_ros.robot.sensing.detectors import UNKNOWN, above, below, between, bins, equals


def levels(test, values):
    """The test's levels, while it runs beside another whose value is unknown."""
    tests = detectors.Tests([bins([1, 2, 3]), test], [1, 0])
    rows = [np.array([value, np.nan]) for value in values]
    found = np.array([tests.run(row, np.isnan(row)) for row in rows])
    assert set(found[:, 0]) == {UNKNOWN}
    return found[:, 1].tolist()


@pytest.mark.parametrize(
    ('test', 'values', 'expected'),
    [
        (above(1), [0.9, 1, 1.1], [0, 0, 1]),
        (below(1), [0.9, 1, 1.1], [1, 0, 0]),
        (between((1, 2)), [0.9, 1, 2, 2.1], [0, 1, 1, 0]),
        (bins((0, 1)), [-np.inf, 0, 0.5, 1, np.inf], [0, 1, 1, 2, 2]),
        (equals((1,)), [0, 1, 2], [0, 1, 0]),
        (equals([3, 1]), [1, 2, 3, 3.001], [1, 0, 1, 0]),
    ],
)
def test_each_test_has_its_stated_edges(test, values, expected):
    assert levels(test, values) == expected


@pytest.mark.parametrize(
    ('test', 'values', 'expected'),
    [
        (above(1, 0.2), [0.9, 1.1, 0.9, 0.7, 0.9], [0, 1, 1, 0, 0]),
        (below(1, 0.2), [1.1, 0.9, 1.1, 1.3, 1.1], [0, 1, 1, 0, 0]),
        (between((1, 2), 0.2), [0.9, 1.5, 2.1, 0.9, 2.3], [0, 1, 1, 1, 0]),
        (bins((0, 1), 0.2), [0.1, -0.1, -0.3, 0.1, 1.3, 0.9, 0.7], [1, 1, 0, 0, 2, 2, 1]),
    ],
)
def test_hysteresis_holds_a_level_within_its_margin(test, values, expected):
    assert levels(test, values) == expected
