"""Equations 1 to 12, over arrays. q is a value, e its error, i its confidence index."""

import math

import numpy as np

from clrl_ros.protocol.transition import Bits, Floats, Ints

Interval = tuple[Floats, Floats]


def exponential_confidence(i: Floats, beta: float, eta: float) -> Floats:
    """Equation 1, where each hit removes the same share of doubt, up to beta at i = eta."""
    return np.minimum(beta, 1 - np.exp(i * (math.log(1 - beta) / eta)))


def linear_confidence(i: Floats, beta: float, eta: float) -> Floats:
    """Equation 1, rising in a line to beta at i = eta."""
    return np.minimum(beta, i * (beta / eta))


def harmonic_confidence(i: Floats, beta: float, eta: float) -> Floats:
    """Equation 1 with i / (i + 1), which makes equation 7 a plain average; eta is unused."""
    return np.minimum(beta, i / (i + 1))


CONFIDENCE_FUNCTIONS = {
    'exponential': exponential_confidence,
    'linear': linear_confidence,
    'harmonic': harmonic_confidence,
}


def relevance(e: Floats) -> Floats:
    """Equation 2."""
    return 1 / (1 + e)


def winner(rho: Floats, c: Floats) -> Ints:
    """Equation 3: the row of the winning view, for each column."""
    return (rho * c).argmax(0)


def interval(q: Floats, e: Floats) -> Interval:
    """The ends of I, within which a view predicts that the next q will lie."""
    reach = 2 * e
    return q - reach, q + reach


def initial_guess(q: Floats, e: Floats, uniform: Floats) -> Floats:
    """Equation 4, from random numbers in [0, 1)."""
    return q + e * (4 * uniform - 2)


def guess(initial: Floats, c: Floats, q_min: float, q_max: float, uniform: Floats) -> Floats:
    """Equation 5, from random numbers in [0, 1)."""
    return c * initial + (1 - c) * (q_min + (q_max - q_min) * uniform)


def actual_q(reward: float, gamma: float, winning_q: Floats) -> float:
    """Equation 6."""
    return reward + gamma * float(winning_q[winning_q.argmax()])


def updated_q(q: Floats, c: Floats, actual: float) -> Floats:
    """Equation 7, arranged so that a q that was right stays exact."""
    return actual + c * (q - actual)


def updated_error(e: Floats, c: Floats, miss: Floats) -> Floats:
    """Equation 8, where miss = |actual - q| with the q from before equation 7."""
    return miss + c * (e - miss)


def updated_index(i: Floats, e: Floats, miss: Floats, tries: Floats) -> Floats:
    """One up if the actual q lay within I or there was no I yet; else one down, to at least 0."""
    return np.maximum(0.0, i + np.where((miss <= e + e) | (tries == 0), 1.0, -1.0))


def similarity(first: Interval, second: Interval) -> Floats:
    """Equation 10. Two intervals that are the same point are wholly similar."""
    overlap = np.minimum(first[1], second[1]) - np.maximum(first[0], second[0])
    longer = np.maximum(first[1] - first[0], second[1] - second[0])
    return np.divide(np.maximum(overlap, 0), longer, out=1.0 * (overlap == 0), where=longer > 0)


def redundancy(similarities: Floats, starts: Ints, tried: Bits) -> Floats:
    """Equations 9 and 11, over tried actions; they differ in what a view is compared with.

    `similarities` has a row for each comparison, and each view's rows begin at its `starts`.
    """
    closest = np.maximum.reduceat(similarities, starts)
    return np.where(tried, closest, 1).min(1) * tried.any(1)


def utility(rho: Floats, c: Floats, tried: Bits) -> Floats:
    """Equation 12, over tried actions; infinite while a view has an action with no confidence."""
    with np.errstate(divide='ignore'):
        highest = np.maximum.reduce(np.where(tried, rho / c, 0), 1)
    return np.where(highest > 0, highest, np.inf)
