"""Each equation of Agostini and Celaya, against values worked out by hand."""

import numpy as np
from numpy import array
from pytest import approx

from clrl_ros.learning.papers.cl import equations


def test_1_confidence_rises_to_beta_at_eta_and_stays():
    i = array([0, 25, 50, 500])
    assert equations.exponential_confidence(i, 0.99, 50) == approx([0, 0.9, 0.99, 0.99])
    assert equations.linear_confidence(i, 0.99, 50) == approx([0, 0.495, 0.99, 0.99])


def test_1_harmonic_confidence_averages():
    assert equations.harmonic_confidence(array([0, 1, 3, 99]), 0.9, 50) == approx(
        [0, 0.5, 0.75, 0.9]
    )


def test_2_relevance():
    assert equations.relevance(array([0, 1, 9])) == approx([1, 0.5, 0.1])


def test_3_the_winner_has_the_highest_product_for_each_action():
    rho, c = array([[1.0, 1.0], [0.5, 0.5]]), array([[0.2, 0.6], [0.9, 0.9]])
    assert equations.winner(rho, c).tolist() == [1, 0]


def test_4_the_initial_guess_spans_twice_the_error_each_way():
    assert equations.initial_guess(10, 3, array([0, 0.5, 0.75, 1])) == approx([4, 10, 13, 16])


def test_5_the_guess_mixes_in_noise_by_confidence():
    assert equations.guess(40, array([0, 0.75, 1]), -100, 100, 0.9) == approx([80, 50, 40])


def test_6_the_actual_q():
    assert equations.actual_q(5, 0.9, array([-10, 50, 20])) == approx(50)


def test_7_q_moves_by_one_less_the_confidence():
    assert equations.updated_q(20, array([0, 0.75]), 100) == approx([100, 40])


def test_8_the_error_moves_likewise():
    assert equations.updated_error(8, array([0, 0.75]), 80) == approx([80, 26])


def test_the_index_counts_hits_less_misses_and_a_first_try_is_a_hit():
    i, e = array([3, 3, 0, 0]), array([5, 5, 5, 0])
    miss, tries = array([10, 11, 11, 100]), array([9, 9, 9, 0])
    assert equations.updated_index(i, e, miss, tries).tolist() == [4, 2, 0, 1]


def test_10_similarity_is_the_overlap_over_the_longer_interval():
    first = equations.interval(array([4.0, 4, 7, 7, 7]), array([2.0, 2, 0, 0, 0]))
    second = equations.interval(array([8.0, 20, 7, 8, 7]), array([1.0, 1, 0, 0, 1]))
    assert equations.similarity(first, second) == approx([2 / 8, 0, 1, 0, 0])


def test_9_and_11_take_the_closest_view_for_each_action_then_the_least_such_action():
    similarities = array([[0.9, 0.2, 0.0], [0.5, 0.7, 0.0], [0.3, 0.4, 0.6], [1, 1, 1]])
    tried = array([[1, 1, 0], [1, 1, 1], [0, 0, 0]], bool)
    assert equations.redundancy(similarities, array([0, 2, 3]), tried) == approx([0.7, 0.3, 0])


def test_12_utility_is_the_best_ratio_and_infinite_without_confidence():
    rho = array([[0.5, 0.2, 1], [0.5, 0.2, 1], [1, 1, 1]])
    c = array([[0.8, 0.1, 0], [0.8, 0, 0], [0, 0, 0]])
    tried = array([[1, 1, 0], [1, 1, 0], [0, 0, 0]], bool)
    assert equations.utility(rho, c, tried) == approx([2, np.inf, np.inf])
