import math

import pytest

from clrl_ros.experiments.spread import spread


@pytest.mark.parametrize(
    ('count', 'ranks'), [(1, (1, 1)), (8, (1, 8)), (10, (2, 9)), (20, (6, 15))]
)
def test_the_interval_has_the_ranks_of_the_sign_test(count, ranks):
    assert spread(range(1, count + 1))[1:3] == ranks


def test_a_seed_that_never_arrived_is_the_worst_and_moves_the_median_by_one_rank():
    found = spread([3, math.inf, 1])
    assert (found.median, found.worst, found.worst_index) == (3, math.inf, 1)


def test_the_worst_is_the_lowest_where_more_is_better():
    assert spread([3, 5, 1], lower_is_better=False)[3:] == (1, 2)
