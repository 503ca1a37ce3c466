"""Creating and eliminating partial views: sections 2.3 and 3."""

import numpy as np

from clrl_ros.learning.papers.cl import equations
from clrl_ros.learning.papers.cl.settings import CLSettings
from clrl_ros.learning.papers.cl.views import Views
from clrl_ros.protocol.transition import Floats, Ints

_TRIES_TO_JUDGE = 5
_UNTRIED_WEIGHT = 0.01


def draw_parents(c: Floats, miss: Floats, pairs: int, rng: np.random.Generator) -> Ints:
    """Pairs of positions, preferring confident views that predicted well."""
    weights = ((c + _UNTRIED_WEIGHT) / (1 + miss)).cumsum()
    return weights.searchsorted(rng.random((pairs, 2)) * weights[-1])


def combine(views: Views, pairs: Ints, implied: frozenset[int]) -> dict[frozenset[int], list[int]]:
    """The new views that pairs of slots make, less the `implied` features, with their parents."""
    children = {}
    for (first, second), serials in zip(pairs.tolist(), views.serial[pairs].tolist()):
        members = (views.members(first) | views.members(second)) - implied
        if members and members not in views:
            children[members] = serials
    return children


def redundant(views: Views, settings: CLSettings) -> Ints:
    """The views whose every well tried action predicts what a simpler view predicts."""
    tried = views.tries >= _TRIES_TO_JUDGE
    judged = views.alive & tried.any(1)
    slots = views.permanent + judged[views.permanent :].nonzero()[0]
    pair = views.with_subsets if settings.redundancy == 'subsets' else views.with_parents
    compared, others = pair(slots)
    slots, starts = np.unique(compared, return_index=True)
    if not len(slots):
        return slots
    low, high = equations.interval(views.q, views.e)
    similarities = equations.similarity(
        (low.take(compared, 0), high.take(compared, 0)), (low.take(others, 0), high.take(others, 0))
    )
    return slots[equations.redundancy(similarities, starts, tried[slots]) > settings.lam]


def least_useful(views: Views, count: int, settings: CLSettings, per_unit: float) -> Ints:
    """Up to `count` slots for new views: the free ones, then those of the least worth."""
    rest = slice(views.permanent, None)
    if settings.elimination == 'utility':
        rho = equations.relevance(views.e[rest] * per_unit)
        worth = equations.utility(rho, views.c[rest], views.tries[rest] > 0)
    else:
        worth = views.creation_error[rest]
    worth = np.where(views.alive[rest], worth, -np.inf)
    slots = []
    for _ in range(count):
        lowest = worth.argmin()
        if worth[lowest] < np.inf:
            slots.append(views.permanent + lowest)
            worth[lowest] = np.inf
    return np.array(slots, np.intp)
