"""The policy as short rules: the leaves of a decision tree that loses the least value."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clrl_ros.learning.experience.windows import Steps
from clrl_ros.learning.explanation import View
from clrl_ros.learning.fitted.estimate import Estimate, Question
from clrl_ros.protocol.transition import Bits, Floats, Ints

MAX_RULES = 40
"""A tree's first split is always made, even if its variable has more values than this."""
MAX_VALUES = 60_000
THRESHOLDS = 24
"""Tried for each number at each split."""
FEWEST_STEPS = 3
NEGLIGIBLE = 0.002
"""No split is made for less than this share of what random actions lose."""
HOPE = 0.05
"""The share of a leaf's loss that a split is credited with, since later splits may remove it."""


class _Leaf(NamedTuple):
    """Rows for which one value of one part of the action is chosen."""

    part: int
    rows: Ints
    conditions: dict[str, Sequence[str]]
    """By what they test, so that a tighter threshold replaces a looser one."""


def threshold_text(name: str, threshold: float, is_above: bool) -> str:
    """Such as `goal.bearing>0.2`."""
    return f'{name}{">" if is_above else "<="}{threshold:.3g}'


def rules(estimate: Estimate, steps: Steps) -> list[View]:
    """Rules for whole actions, or for each part if those lose less; the commonest come first.

    A rule's confidence is the share of its situations in which the policy does as it says.
    """
    parts = estimate.inputs.parts
    steps = steps.take(slice(-MAX_VALUES // parts.size, None))
    rows = estimate.inputs.read(steps.before)
    questions, values, legal = estimate.questions(rows), estimate.values_of(rows), steps.legal()
    losses = np.where(legal, values, -np.inf).max(1, keepdims=True) - values
    losses[~legal] = losses[legal].max()
    whole: list[tuple[Ints, Sequence[str]]] = [
        (np.arange(parts.size), estimate.inputs.schema.actions)
    ]
    by_part: list[tuple[Ints, Sequence[str]]] = list(zip(parts.levels, parts.labels))
    found, contexts = [], {question.name for question in questions if question.is_context}
    for form in [whole, by_part][: len(by_part)]:
        tables = [
            np.column_stack([losses[:, levels == level].min(1) for level in np.unique(levels)])
            for levels, _ in form
        ]
        views, agrees = [], np.zeros(losses.shape, int)
        for part, own, conditions in sorted(_grow(questions, tables), key=lambda x: -len(x.rows)):
            level, (levels, labels) = int(tables[part][own].sum(0).argmin()), form[part]
            agrees[own] += levels == level
            tests = sorted(conditions, key=lambda test: (test not in contexts, test))
            texts = tuple(text for test in tests for text in conditions[test])
            value = float(values[own][:, levels == level].max(1).mean())
            share = float(np.mean(tables[part][own, level] == 0))
            views.append(View(texts, labels[int((levels == level).argmax())], value, None, share))
        found.append((losses[np.arange(len(rows)), agrees.argmax(1)].sum(), views))
    return min(found, key=lambda item: item[0])[1]


def _grow(questions: list[Question], tables: list[Floats]) -> list[_Leaf]:
    """Split by context, and then wherever a new rule saves the most."""
    leaves = [_Leaf(part, np.arange(len(table)), {}) for part, table in enumerate(tables)]
    for question in questions:
        if question.is_context:
            leaves = [child for leaf in leaves for child in next(_splits(leaf, question), [leaf])]

    def lost(leaf: _Leaf) -> float:
        return float(tables[leaf.part][leaf.rows].sum(0).min())

    def best_split(leaf: _Leaf) -> tuple[float, _Leaf, list[_Leaf]]:
        splits = [split for question in questions for split in _splits(leaf, question)]
        saved = [
            ((1 + HOPE) * lost(leaf) - sum(map(lost, x))) / (len(x) - 1) ** 0.5 for x in splits
        ]
        return (max(saved), leaf, splits[np.argmax(saved)]) if splits else (0.0, leaf, [])

    least = NEGLIGIBLE * np.mean([table.mean(1).sum() for table in tables])
    choices = [best_split(leaf) for leaf in leaves]
    while True:
        room = MAX_RULES - len(choices) if choices[1:] else np.inf
        savings = [saved * (len(children) - 1 <= room) for saved, _, children in choices]
        if max(savings) <= least / max(len(choices) / MAX_RULES, 1):
            return [leaf for _, leaf, _ in choices]
        choices += map(best_split, choices.pop(int(np.argmax(savings)))[2])


def _splits(leaf: _Leaf, question: Question) -> Iterator[list[_Leaf]]:
    """One leaf for each answer; for a number, two at each of some thresholds. NaN is above none."""
    name, answers = question.name, question.answers[leaf.rows]

    def child(members: Bits, test: str, texts: Sequence[str]) -> _Leaf:
        return _Leaf(leaf.part, leaf.rows[members], leaf.conditions | {test: texts})

    if question.labels:
        if len(seen := np.unique(answers).astype(int)) > 1:
            yield [child(answers == answer, name, question.labels[answer]) for answer in seen]
    elif len(finite := answers[np.isfinite(answers)]):
        quantiles = np.quantile(finite, np.linspace(0, 1, THRESHOLDS), method='lower')
        # Thresholds are rounded as they are printed, so that the printed rules are the tree.
        for threshold in sorted({float(f'{quantile:.3g}') for quantile in quantiles}):
            above = answers > threshold
            if FEWEST_STEPS <= above.sum() <= len(above) - FEWEST_STEPS:
                yield [
                    child(above == side, f'{name} {side}', [threshold_text(name, threshold, side)])
                    for side in (False, True)
                ]
