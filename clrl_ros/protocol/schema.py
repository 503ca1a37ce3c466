"""The names of a task's features, readings and actions, and the structure that they carry."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from clrl_ros import limits
from clrl_ros.errors import InputError, listed, quoted, unknown
from clrl_ros.protocol.definition import Definition
from clrl_ros.protocol.names import group_of, value_of, variable_of
from clrl_ros.protocol.transition import Bits, Ints, Sensed

_LIMITS = {
    'features': limits.FEATURES,
    'actions': limits.ACTIONS,
    'context': limits.FEATURES,
    'readings': limits.READINGS,
}


def _partition(names: Sequence[str], owner: Callable[[str], str]) -> dict[str, Ints]:
    members: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        members.setdefault(owner(name), []).append(index)
    return {name: np.array(indices, np.intp) for name, indices in members.items()}


def _checked_names(kind: str, names: Sequence[str], limit: int) -> tuple[str, ...]:
    if not isinstance(names, list | tuple | np.ndarray):
        raise InputError(f'{kind} must be a list of names, not {quoted(names)}')
    if len(names) > limit:
        raise InputError(f'{len(names):,} {kind} is past the limit of {limit:,}')
    for name in names:
        if not isinstance(name, str) or name.split() != [name] or not name.isprintable():
            raise InputError(f'{quoted(name)} in {kind} must be printable text with no whitespace')
        if len(name) > limits.NAME_LENGTH:
            raise InputError(
                f'{quoted(name)} in {kind} is past the limit of {limits.NAME_LENGTH} characters'
            )
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f'repeated in {kind}: {listed(repeated)}')
    return tuple(map(str, names))


@dataclass(frozen=True)
class Schema:
    """All that a learner is told about a task. `context` lists groups that always matter.

    A feature is a bit, and a reading is a number, or NaN while there is nothing to measure.
    """

    features: Sequence[str]
    actions: Sequence[str]
    context: Sequence[str] = ()
    readings: Sequence[str] = ()
    definition: Definition | None = field(default=None, compare=False, repr=False)
    """What the names mean, if the task says."""

    def __post_init__(self) -> None:
        for kind, limit in _LIMITS.items():
            object.__setattr__(self, kind, _checked_names(kind, getattr(self, kind), limit))
        if not self.sensed or not self.actions:
            raise InputError('a schema needs at least one feature or reading, and one action')
        for name in self.readings:
            if value_of(name) is not None:
                raise InputError(f'the reading {quoted(name)} cannot hold a =')
            if name in self.variables:
                raise InputError(f'{quoted(name)} names both a reading and a feature')
        for group in self.context:
            if group not in (groups := _partition(self.features, group_of)):
                raise unknown('group', group, groups, 'context')

    @cached_property
    def sensed(self) -> tuple[str, ...]:
        """The features, then the readings: the order of the arrays that learners take."""
        return (*self.features, *self.readings)

    @cached_property
    def measured(self) -> tuple[str, ...]:
        """The names of the numbers that are stored with each step, and not learned from."""
        return tuple(number.label for number in self.definition.measured) if self.definition else ()

    @cached_property
    def groups(self) -> dict[str, Ints]:
        """The features and readings of each group, the context's included."""
        return _partition(self.sensed, group_of)

    @cached_property
    def variables(self) -> dict[str, Ints]:
        """The features of each one-hot variable or lone bit."""
        return _partition(self.features, variable_of)

    @cached_property
    def sensor_groups(self) -> dict[str, Ints]:
        """The groups that get a relevance degree: all but the context."""
        return {name: bits for name, bits in self.groups.items() if name not in self.context}

    @cached_property
    def context_bits(self) -> Ints:
        """The features of the context."""
        return np.flatnonzero([group_of(name) in self.context for name in self.features])

    @cached_property
    def feature_index(self) -> dict[str, int]:
        """The position of each feature."""
        return {name: index for index, name in enumerate(self.features)}

    @cached_property
    def sensed_index(self) -> dict[str, int]:
        """The position of each feature and reading."""
        return {name: index for index, name in enumerate(self.sensed)}

    @cached_property
    def action_index(self) -> dict[str, int]:
        """The position of each action."""
        return {name: index for index, name in enumerate(self.actions)}

    def encode(
        self, active: Iterable[str] = (), readings: Mapping[str, float] | None = None
    ) -> Sensed:
        """The array in which just these features are on. A reading that is left out is NaN."""
        bits = _mask('feature', active, self.feature_index)
        numbers = dict.fromkeys(self.readings, np.nan)
        for name, value in (readings or {}).items():
            if name not in numbers:
                raise unknown('reading', name, self.readings or ['(none)'])
            numbers[name] = value
        return np.concatenate([bits, np.array(list(numbers.values()), float)]) if numbers else bits

    def encode_legal(self, actions: Iterable[str]) -> Bits:
        """The mask that allows just these actions."""
        return _mask('action', actions, self.action_index)

    def active(self, features: Sensed) -> list[str]:
        """The names of the features that are on."""
        on = np.flatnonzero(features[: len(self.features)])
        return [self.features[index] for index in on.tolist()]

    def numbers(self, features: Sensed) -> dict[str, float]:
        """The value of each reading."""
        return dict(zip(self.readings, features[len(self.features) :].tolist()))

    def context_label(self, context: Sensed) -> str:
        """Name a context from `features[context_bits]`: `stage=2`, or `all` with no context."""
        names = [self.features[index] for index in self.context_bits[context != 0]]
        return ' '.join(names) or ('none' if self.context else 'all')

    def difference(self, other: 'Schema') -> str:
        """Say what `other` lacks and adds; empty if the two differ at most in order."""
        found = []
        for kind in _LIMITS:
            ours, theirs = set(getattr(self, kind)), set(getattr(other, kind))
            for verb, names in (('lacks', ours - theirs), ('adds', theirs - ours)):
                if names:
                    found.append(f'{verb} {kind} {listed(sorted(names))}')
        return '; '.join(found)

    def changes(self, other: 'Schema') -> dict[str, str]:
        """By label, the meanings that `other` changes, as far as both have a definition."""
        ours, theirs = self.definition, other.definition
        return ours.changes(theirs) if ours and theirs else {}

    def conflict(self, other: 'Schema') -> str:
        """Say why steps of `other` are not steps of this task; empty if they are."""
        changes = listed(self.changes(other).values(), '; ')
        found = self.difference(other), changes and f'changes the meaning: {changes}'
        return ', and '.join(filter(None, found))

    @classmethod
    def from_data(cls, names: Mapping[str, Any], definition: Any) -> 'Schema':
        """From the JSON data of a schema, and that of its definition or None."""
        known = None if definition is None else Definition.from_data(definition)
        return cls(**names, definition=known)

    def as_dict(self) -> dict[str, list[str]]:
        """The names as JSON data, with `readings` only if it has some."""
        kinds = [kind for kind in _LIMITS if kind != 'readings' or self.readings]
        return {kind: list(getattr(self, kind)) for kind in kinds}


def _mask(kind: str, names: Iterable[str], index: dict[str, int]) -> Bits:
    mask = np.zeros(len(index), bool)
    try:
        mask[[index[name] for name in names]] = True
    except KeyError as error:
        raise unknown(kind, error.args[0], index) from None
    return mask
