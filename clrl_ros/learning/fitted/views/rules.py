"""The policy as short rules: the leaves of a decision tree that imitates it."""

from collections.abc import Iterator

import numpy as np
from scipy.special import xlogy

from clrl_ros.learning.explanation import View
from clrl_ros.learning.fitted.keys import crossed
from clrl_ros.learning.fitted.parts import action_parts
from clrl_ros.learning.fitted.views.derived import DerivedBits
from clrl_ros.learning.fitted.views.policy import ViewValues
from clrl_ros.learning.fitted.views.reading import CONTEXT
from clrl_ros.protocol.names import group_of
from clrl_ros.protocol.transition import Bits, Ints

RELEVANT = 0.1
"""Rules speak of the groups with at least this share of the highest degree."""
PURE = 0.97
MAX_DEPTH = 6
MAX_RULES = 1_000


def _disorder(choices: Ints, split: Ints) -> float:
    cells, joint = np.bincount(split), np.bincount(crossed(split, choices))
    return float(xlogy(cells, cells).sum() - xlogy(joint, joint).sum())


def _leaves(
    choices: Ints, columns: dict[str, Ints], rows: Ints, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Ints]]:
    """The variables on the way to each leaf, and its rows."""
    options = [name for name, column in columns.items() if np.ptp(column[rows])]
    if (
        not options
        or len(path) == MAX_DEPTH
        or np.bincount(choices[rows]).max() >= PURE * len(rows)
    ):
        yield path, rows
        return
    best = min(options, key=lambda name: _disorder(choices[rows], columns[name][rows]))
    for value in np.unique(columns[best][rows]):
        yield from _leaves(choices, columns, rows[columns[best][rows] == value], (*path, best))


def rules(
    policy: ViewValues,
    derived: DerivedBits,
    samples: dict[str, tuple[Bits, Bits]],
    degrees: dict[str, dict[str, float]],
) -> list[View]:
    """Rules for each context and each part of the action, commonest first.

    `samples` holds each context's inputs and legal actions.

    A rule's confidence is the share of its situations in which the policy does as it says.
    """
    reader, lexicon = policy.reader, policy.lexicon
    actions, found = action_parts(derived.schema.actions), []
    for label, (bits, legal) in samples.items():
        degree = degrees.get(label, {})
        least = RELEVANT * max(degree.values(), default=0)
        groups = {bit: group_of(derived.names[bit]) for bit in reader.bits.tolist()}
        relevant = {
            bit
            for bit, group in groups.items()
            if degree.get(group, 1) >= least and group not in derived.schema.context
        }
        columns = dict(zip(reader.names, reader.read(bits).T.astype(np.intp)))
        values = np.where(legal, policy.values(bits), -np.inf)
        greedy = values.argmax(1)
        usable = {
            name: columns[name]
            for name, item in lexicon.variables.items()
            if relevant.intersection(item.bits)
        }
        for context in np.unique(columns[CONTEXT]).tolist():
            inside, given = (
                np.flatnonzero(columns[CONTEXT] == context),
                lexicon.resolve([CONTEXT], context),
            )
            for part, levels in enumerate(actions.levels):
                for path, members in _leaves(levels[greedy], usable, inside):
                    choices = levels[greedy[members]]
                    agreeing = members[choices == np.bincount(choices).argmax()]
                    conditions = [
                        condition
                        for name in [*given, *lexicon.finest(path)]
                        for condition in lexicon.variables[name].labels[columns[name][members[0]]]
                    ]
                    rule = View(
                        tuple(conditions),
                        actions.labels[part][greedy[agreeing[0]]],
                        float(values[agreeing].max(1).mean()),
                        confidence=len(agreeing) / len(members),
                    )
                    found.append((len(members) / len(bits), rule))
    return [rule for _, rule in sorted(found, key=lambda item: -item[0])][:MAX_RULES]
