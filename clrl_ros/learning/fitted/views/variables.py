"""Variables: the few-valued things, read off the inputs, that views are made of."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clrl_ros.learning.experience.inputs import Inputs
from clrl_ros.protocol.names import group_of, value_of, variable_of
from clrl_ros.protocol.transition import Sensed

MAX_ORDERED = 32
"""Whole-numbered variables with more values than this are taken for labels, not quantities."""
MAX_COMPARED = 12
MAX_CUTS = 7

Column = NDArray[np.unsignedinteger]


class Variable(NamedTuple):
    """Its value is the number of `edges` below the weighted sum of some inputs."""

    name: str
    group: str
    columns: Sequence[int]
    weights: Sequence[int]
    edges: Sequence[float]
    labels: Sequence[Sequence[str]]
    """The conditions that spell each value."""
    kind: str = 'sensed'
    """`sensed`, or derived from sensed ones: a `sign` (of a number or a difference) or a `cut`.
    One that most steps cannot know is `new`, and is used only where growth finds that it helps."""
    source: str = ''
    """The sensed variable of which this is a coarser form."""
    levels: Sequence[float] = ()
    """If its values are ordered, where each lies among them, from -1 to 1."""

    @property
    def role(self) -> str:
        """Variables of different groups with one role say the same of different things."""
        return self.name.replace(self.group, '', 1) if self.group else ''

    def read(self, observations: Sensed) -> Column:
        """Its value in each column of an array that has a row for each input."""
        if self.edges == [0.5] and self.weights == [1]:
            return observations[self.columns[0]].astype(np.uint8, copy=False)
        sums = np.einsum('i,io->o', np.array(self.weights, np.int16), observations[self.columns])
        return np.searchsorted(self.edges, sums).astype(np.uint16)


def steps_up(count: int, offset: int = 0) -> list[float]:
    """The edges of a variable whose value is its sum plus an offset, and below `count`."""
    return [value + 0.5 - offset for value in range(count - 1)]


def find_variables(inputs: Inputs, observations: Sensed) -> list[Variable]:
    """All variables, in the order of their names, so that the order of features cannot matter."""
    names, found, lone, ordered = inputs.names, list[Variable](), [], []
    members: dict[str, list[int]] = {}
    for column in sorted(range(len(names)), key=names.__getitem__):
        members.setdefault(variable_of(names[column]), []).append(column)
    for name, columns in members.items():
        if not inputs.is_bit[columns[0]]:
            found += _of_reading(name, columns[0], observations[columns[0]])
        elif len(columns) > 1 and observations[columns].sum(0, dtype=np.uint16).max() <= 1:
            found.append(_one_hot(names, name, group_of(name), columns))
            if numbers := _whole_numbers([names[column] for column in columns]):
                levels = np.interp(numbers, (min(numbers), max(numbers)), (-1, 1)).tolist()
                found[-1] = found[-1]._replace(levels=[0.0, *levels])
                ordered.append((found[-1], numbers))
        else:
            lone += columns
    for block in _blocks(lone, observations):
        name = ' '.join(sorted(names[column] for column in block))
        found.append(_one_hot(names, name, group_of(name) if len(block) == 1 else '', block))
    for variable, numbers in ordered:
        found += _coarse(variable, numbers)
    found += _comparisons([item for item in ordered if item[0].read(observations).all()])
    return sorted(found, key=lambda variable: variable.name)


def _of_reading(name: str, column: int, seen: Sensed) -> Iterator[Variable]:
    """A reading that has varied. A value that has not been seen counts as the nearest that has."""
    if len(values := np.unique(seen)) > 1:
        numbers = values[~np.isnan(values)]
        finite = np.nan_to_num(numbers)
        edges = [*(finite[1:] / 2 + finite[:-1] / 2).tolist(), np.inf]
        labels = [[f'{name}={number:.12g}'] for number in [*numbers, np.nan]]
        yield Variable(name, group_of(name), [column], [1], edges, labels)


def _one_hot(names: list[str], name: str, group: str, columns: list[int]) -> Variable:
    """The value 0 is for no bit on."""
    columns = sorted(columns, key=names.__getitem__)
    labels = [[f'not {names[at]}' for at in columns], *([names[at]] for at in columns)]
    return Variable(name, group, columns, [*range(1, len(labels))], steps_up(len(labels)), labels)


def _blocks(columns: list[int], observations: Sensed) -> Iterator[list[int]]:
    """Sort lone bits into blocks of which exactly one has always been on; others stay alone."""
    size = observations.shape[1]
    counts = {column: np.count_nonzero(observations[column]) for column in columns}
    order = np.array(sorted(columns, key=lambda column: -counts[column]), int)
    # 64 observations, packed in a word, rule out most partners at a glance.
    glimpse = observations[:, np.linspace(0, size - 1, 64).astype(int)][order] != 0
    words, free = np.packbits(glimpse.ravel()).view(np.uint64), np.ones(len(order), bool)
    for first in filter(free.__getitem__, range(len(order))):
        block, covered, free[first] = [first], observations[order[first]] != 0, False
        for other in np.flatnonzero(free & (words & words[first] == 0)).tolist():
            if counts[order[other]] and not observations[order[other]][covered].any():
                block, covered = [*block, other], covered | (observations[order[other]] != 0)
        block = block if covered.all() else [first]
        free[block] = False
        yield order[block].tolist()


def _whole_numbers(names: list[str]) -> list[int]:
    """The number that each bit stands for, if their variable is an ordered one."""
    values = [value_of(name) or '' for name in names]
    whole = all(re.fullmatch(r'-?[0-9]{1,4}', value) for value in values)
    return [int(value) for value in values] if whole and 3 < len(values) <= MAX_ORDERED else []


def _coarse(variable: Variable, numbers: list[int]) -> Iterator[Variable]:
    """Its sign, and which side of some thresholds it is on."""
    name = variable.name

    def coarser(suffix: str, kind: str, values: list[int], tests: list[str]) -> Variable:
        labels = [variable.labels[0], *([name + test] for test in tests)]
        own = variable.group, variable.columns, values, steps_up(len(labels)), labels
        return Variable(f'{name} {suffix}', *own, kind, name)

    if min(numbers) < 0 < max(numbers):
        yield coarser('sign', 'sign', (np.sign(numbers) + 2).tolist(), ['<0', '=0', '>0'])
    for cut in sorted(numbers)[1 :: -(-(len(numbers) - 1) // MAX_CUTS)]:
        values = [1 + (number >= cut) for number in numbers]
        yield coarser(f'from {cut}', 'cut', values, [f'<{cut}', f'>={cut}'])


def _comparisons(ordered: list[tuple[Variable, list[int]]]) -> Iterator[Variable]:
    """Whether a number is below, at or above the like number of another group."""
    alike: dict[tuple[str, tuple[int, ...]], list[Variable]] = {}
    for variable, numbers in ordered:
        alike.setdefault((variable.role, tuple(numbers)), []).append(variable)
    for (role, values), variables in alike.items():
        for one, other in combinations(variables if len(variables) <= MAX_COMPARED else [], 2):
            group = f'{one.group} versus {other.group}'
            weights = [*values, *(-value for value in values)]
            labels = [[f'{one.name}{relation}{other.name}'] for relation in '<=>']
            own = [*one.columns, *other.columns], weights, steps_up(3, 1), labels
            yield from [Variable(group + role, group, *own, 'sign')] * bool(role)
