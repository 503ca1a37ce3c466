import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clrl_ros.learning.papers.cl import growth
from clrl_ros.learning.papers.cl.settings import CLSettings
from clrl_ros.learning.papers.cl.views import Views

AB, BC, ABC = 4, 5, 6


@pytest.fixture
def views():
    """Views of a, b and c, each well tried, with intervals that lie apart."""
    made = Views(features=3, actions=1, limit=7)
    made.add(AB, frozenset({0, 1}), [0, 1], error=70)
    made.add(BC, frozenset({1, 2}), [1, 2], error=60)
    made.add(ABC, frozenset({0, 1, 2}), [made.serial[AB], 2], error=80)
    made.q[:, 0], made.e[:], made.c[:], made.tries[:] = 100 * np.arange(7), 1, 0.9, 9
    return made


@pytest.mark.parametrize(
    ('twin', 'criterion', 'found'),
    [(AB, 'parents', [ABC]), (BC, 'parents', []), (BC, 'subsets', [ABC]), (0, 'subsets', [ABC])],
)
def test_a_view_may_repeat_any_subset_but_formerly_just_a_parent(views, twin, criterion, found):
    views.q[ABC] = views.q[twin]
    assert growth.redundant(views, CLSettings(redundancy=criterion)).tolist() == found


def test_a_view_in_a_removed_parents_slot_is_no_parent(views):
    views.add(AB, frozenset({0, 2}), [0, 2], error=0)
    assert views.with_parents(np.array([ABC]))[1].tolist() == [2]


def test_a_barely_tried_view_is_not_judged_redundant(views):
    views.q[ABC], views.tries[ABC] = views.q[AB], 4
    assert growth.redundant(views, CLSettings()).tolist() == []


@pytest.mark.parametrize(('criterion', 'slot'), [('utility', ABC), ('creation_error', BC)])
def test_the_view_of_least_worth_makes_room_and_never_one_of_order_1(views, criterion, slot):
    views.e[0], views.e[ABC] = 99, 9
    assert growth.least_useful(views, 1, CLSettings(elimination=criterion), 1).tolist() == [slot]


def test_combining_gives_unions_that_do_not_exist_yet(views):
    pairs = np.array([[0, 1], [0, 2], [AB, BC], [1, 1]])
    assert growth.combine(views, pairs, frozenset()) == {frozenset({0, 2}): [0, 2]}


def test_parents_are_drawn_by_confidence_over_miss():
    c, miss = np.array([0.99, 0.99, 0.49]), np.array([0, 3, 1])
    drawn = growth.draw_parents(c, miss, 5000, np.random.default_rng(0))
    assert np.bincount(drawn.ravel()) / 10_000 == pytest.approx([4 / 6, 1 / 6, 1 / 6], abs=0.02)


@given(st.lists(st.frozensets(st.integers(0, 5), min_size=2), unique=True), st.integers(1, 63))
def test_active_views_are_those_whose_features_are_all_on(sets, number):
    views, features = Views(6, 1, limit=12), np.array([number >> i & 1 for i in range(6)], bool)
    for index, members in enumerate(sets):
        views.active(features)
        views.add(7 + index % 5, members, [0, 0], 0)
    on = set(np.flatnonzero(features))
    expected = {frozenset({bit}) for bit in on} | {view for view in sets[-5:] if view <= on}
    assert set(map(views.members, views.active(features))) == expected
