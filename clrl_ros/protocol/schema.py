"""The names of a task's features and actions, and the structure that those names carry."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clrl_ros import limits
from clrl_ros.errors import InputError, listed, quoted, unknown
from clrl_ros.protocol.names import group_of, variable_of
from clrl_ros.protocol.transition import Bits, Ints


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
    """All that a learner is told about a task. `context` lists groups that always matter."""

    features: Sequence[str]
    actions: Sequence[str]
    context: Sequence[str] = ()

    def __post_init__(self) -> None:
        sizes = {'features': limits.FEATURES, 'actions': limits.ACTIONS, 'context': limits.FEATURES}
        for kind, limit in sizes.items():
            object.__setattr__(self, kind, _checked_names(kind, getattr(self, kind), limit))
        if not self.features or not self.actions:
            raise InputError('a schema needs at least one feature and one action')
        for group in self.context:
            if group not in self.groups:
                raise unknown('group', group, self.groups, 'context')

    def _partition(self, owner: Callable[[str], str]) -> dict[str, Ints]:
        members: dict[str, list[int]] = {}
        for index, name in enumerate(self.features):
            members.setdefault(owner(name), []).append(index)
        return {name: np.array(indices, np.intp) for name, indices in members.items()}

    @cached_property
    def groups(self) -> dict[str, Ints]:
        """The features of each group, the context's included."""
        return self._partition(group_of)

    @cached_property
    def variables(self) -> dict[str, Ints]:
        """The features of each one-hot variable or lone bit."""
        return self._partition(variable_of)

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
    def action_index(self) -> dict[str, int]:
        """The position of each action."""
        return {name: index for index, name in enumerate(self.actions)}

    def encode(self, active: Iterable[str]) -> Bits:
        """The feature array in which just these features are on."""
        return _mask('feature', active, self.feature_index)

    def encode_legal(self, actions: Iterable[str]) -> Bits:
        """The mask that allows just these actions."""
        return _mask('action', actions, self.action_index)

    def active(self, features: Bits) -> list[str]:
        """The names of the features that are on."""
        return [self.features[index] for index in np.flatnonzero(features).tolist()]

    def context_label(self, context: Bits) -> str:
        """Name a context from `features[context_bits]`: `stage=2`, or `all` with no context."""
        names = [self.features[index] for index in self.context_bits[context]]
        return ' '.join(names) or ('none' if self.context else 'all')

    def difference(self, other: 'Schema') -> str:
        """Say what `other` lacks and adds; empty if the two differ at most in order."""
        found = []
        for kind in ('features', 'actions', 'context'):
            ours, theirs = set(getattr(self, kind)), set(getattr(other, kind))
            for verb, names in (('lacks', ours - theirs), ('adds', theirs - ours)):
                if names:
                    found.append(f'{verb} {kind} {listed(sorted(names))}')
        return '; '.join(found)

    def as_dict(self) -> dict[str, list[str]]:
        """The schema as JSON data."""
        return {kind: list(getattr(self, kind)) for kind in ('features', 'actions', 'context')}


def _mask(kind: str, names: Iterable[str], index: dict[str, int]) -> Bits:
    mask = np.zeros(len(index), bool)
    try:
        mask[[index[name] for name in names]] = True
    except KeyError as error:
        raise unknown(kind, error.args[0], index) from None
    return mask
