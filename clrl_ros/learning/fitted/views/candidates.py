"""The splits of experience that a search may choose from."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from clrl_ros.learning.fitted.keys import crossed
from clrl_ros.learning.fitted.views.evidence import Screen
from clrl_ros.learning.fitted.views.reading import Columns
from clrl_ros.learning.fitted.views.variables import Variable
from clrl_ros.protocol.transition import Ints

MAX_PAIRED = 6
"""Variables are tried in pairs within groups of up to this many."""
SEARCH_CELLS = 12_000_000

Candidate = tuple[str, ...]


def candidates_of(variables: Sequence[Variable]) -> list[Candidate]:
    """Each variable alone, and pairs that describe one thing."""
    related: dict[tuple[str, str], list[str]] = {}
    for variable in variables:
        if variable.kind != 'cut' and 2 < len(variable.labels) <= 12:
            related.setdefault((variable.group, variable.kind), []).append(variable.name)
    groups = [names for names in related.values() if len(names) <= MAX_PAIRED]
    return [(item.name,) for item in variables] + [p for g in groups for p in combinations(g, 2)]


def screen_of(candidates: Sequence[Candidate], columns: Columns, rows: Ints) -> Screen:
    """Screen some observations by the candidates."""
    splits = []
    for first, *others in candidates:
        split = columns.sample(first, rows)
        for name in others:
            split = crossed(split, columns.sample(name, rows)).astype(np.uint16)
        splits.append(split)
    return Screen(splits)


def search_rows(rows: Ints, columns: Columns) -> Ints:
    """The latest rows, as many as a search over all features can afford."""
    return rows[-max(2_000, SEARCH_CELLS // (2 * len(columns.observations) + 500)) :]
