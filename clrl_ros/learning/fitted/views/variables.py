"""Variables: the few-valued quantities, read off the features, that views are made of."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clrl_ros.protocol.names import group_of, value_of
from clrl_ros.protocol.schema import Schema

MAX_ORDERED = 32
"""Whole-numbered variables with more values than this are taken for labels, not quantities."""
MAX_COMPARED = 12
MAX_CUTS = 7
SIGNS = (-1.0, 0.0, 1.0)


class Variable(NamedTuple):
    """Its value is `offset` plus the weights of its bits that are on, clipped to its labels.

    Variables of different groups with the same `role` mean the same of different things.
    """

    name: str
    group: str
    role: str
    bits: Sequence[int]
    weights: Sequence[int]
    offset: int
    labels: Sequence[Sequence[str]]
    kind: str = 'sensed'
    """`sensed`, or derived from sensed ones: a `sign` (of a number or a difference) or a `cut`."""
    levels: Sequence[float] = ()
    """For a quantity, where each value lies along it, from -1 to 1."""
    source: str = ''
    """The sensed variable of which this is a coarser form."""

    @property
    def graded(self) -> bool:
        """Whether it is a quantity with more than three values."""
        return len(self.levels) > 1 + len(SIGNS)


def find_variables(schema: Schema, observations: NDArray[np.uint8]) -> list[Variable]:
    """All variables, in the order of their names, so that the order of features cannot matter."""
    found, lone, ordered = [], [], {}
    for name, members in schema.variables.items():
        if len(members) > 1 and observations[members].sum(0, dtype=np.uint16).max() <= 1:
            found.append(_one_hot(schema, name, group_of(name), members.tolist()))
            if numbers := _numbers(found[-1]):
                levels = np.interp(numbers, (min(numbers), max(numbers)), (-1, 1)).tolist()
                found[-1] = found[-1]._replace(levels=[0.0, *levels])
            if found[-1].graded:
                ordered[name] = found[-1], numbers
        else:
            lone += members.tolist()
    for block in _blocks(sorted(lone, key=schema.features.__getitem__), observations):
        name = ' '.join(sorted(schema.features[bit] for bit in block))
        found.append(_one_hot(schema, name, group_of(name) if len(block) == 1 else name, block))
    for variable, numbers in ordered.values():
        found += _coarse(variable, numbers)
    always_seen = [
        name for name in sorted(ordered) if observations[ordered[name][0].bits].any(0).all()
    ]
    found += _comparisons([ordered[name] for name in always_seen])
    return sorted(found, key=lambda variable: variable.name)


def _one_hot(schema: Schema, name: str, group: str, bits: list[int]) -> Variable:
    bits = sorted(bits, key=schema.features.__getitem__)
    names = [schema.features[bit] for bit in bits]
    labels = [[f'not {feature}' for feature in names], *([feature] for feature in names)]
    weights = list(range(1, len(bits) + 1))
    return Variable(name, group, name.removeprefix(group), bits, weights, 0, labels)


def _blocks(bits: list[int], observations: NDArray[np.uint8]) -> Iterator[list[int]]:
    """Sort lone bits into blocks of which exactly one has always been on; others stay alone."""
    size = observations.shape[1]
    columns = np.packbits(observations, axis=1)[bits]
    counts = np.array([np.count_nonzero(observations[bit]) for bit in bits], np.intp)
    # One word of each column rules out most partners at a glance.
    glimpse = observations[:, np.linspace(0, size - 1, 64).astype(int)][bits]
    words = np.packbits(glimpse.ravel()).view(np.uint64)
    order = np.argsort(-counts, kind='stable')
    free, words = counts[order] > 0, words[order]
    yield from ([bits[index]] for index in order[~free])
    for first in range(len(bits)):
        if not free[first]:
            continue
        block, covered = [first], columns[order[first]]
        for other in np.flatnonzero(free & (words & words[first] == 0)).tolist():
            if not (covered & columns[order[other]]).any():
                block, covered = [*block, other], covered | columns[order[other]]
        block = block if counts[order[block]].sum() == size else [first]
        free[block] = False
        yield [bits[index] for index in order[block]]


def _numbers(variable: Variable) -> list[int]:
    """The whole number that each bit stands for, if the variable is a quantity."""
    values = [value_of(label[0]) or '' for label in variable.labels[1:]]
    whole = all(re.fullmatch(r'-?[0-9]{1,4}', value) for value in values)
    return [int(value) for value in values] if whole and 2 < len(values) <= MAX_ORDERED else []


def _coarse(variable: Variable, numbers: list[int]) -> Iterator[Variable]:
    name, role = variable.name, variable.role
    unseen = variable.labels[0]
    if min(numbers) < 0 < max(numbers):
        yield variable._replace(
            name=f'{name} sign',
            role=f'{role} sign',
            weights=(np.sign(numbers) + 2).tolist(),
            labels=[unseen, [f'{name}<0'], [f'{name}=0'], [f'{name}>0']],
            kind='sign',
            levels=(0.0, *SIGNS),
            source=name,
        )
    for cut in sorted(numbers)[1 :: -(-(len(numbers) - 1) // MAX_CUTS)]:
        yield variable._replace(
            name=f'{name} from {cut}',
            role=f'{role} from {cut}',
            weights=[1 + (number >= cut) for number in numbers],
            labels=[unseen, [f'{name}<{cut}'], [f'{name}>={cut}']],
            kind='cut',
            levels=(),
            source=name,
        )


def _comparisons(ordered: list[tuple[Variable, list[int]]]) -> Iterator[Variable]:
    """Whether a quantity is below, at or above the like quantity of another group."""
    alike: dict[tuple[str, tuple[int, ...]], list[Variable]] = {}
    for variable, numbers in ordered:
        alike.setdefault((variable.role, tuple(numbers)), []).append(variable)
    for (role, values), variables in alike.items():
        if role and len(variables) <= MAX_COMPARED:
            for one, other in combinations(variables, 2):
                yield Variable(
                    f'{one.name} versus {other.name}',
                    f'{one.group} versus {other.group}',
                    f'{role} versus',
                    [*one.bits, *other.bits],
                    [*values, *(-value for value in values)],
                    1,
                    [[f'{one.name}{relation}{other.name}'] for relation in '<=>'],
                    'sign',
                    SIGNS,
                )
