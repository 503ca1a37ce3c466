"""A bounded set of partial views, as arrays with one slot a view."""

import numpy as np

from clrl_ros import limits
from clrl_ros.errors import InputError
from clrl_ros.learning.checkpoint import Arrays
from clrl_ros.protocol.transition import Bits, Ints

_NO_SITUATION: tuple[bytes, Ints] = b'', np.zeros(0, np.intp)
_PER_ACTION = ('q', 'e', 'i', 'c', 'tries')
_PER_VIEW = ('alive', 'serial', 'parents', 'creation_error', 'wins')


class Views:
    """The first slots hold the views of order 1, then one for when no feature is on. Those stay.

    Where they alone fill the limit, the limit is on the other views.
    """

    def __init__(self, features: int, actions: int, limit: int) -> None:
        self.permanent = features + 1
        slots = limit if limit > self.permanent else self.permanent + limit
        if 8 * len(_PER_ACTION) * slots * actions > limits.CHECKPOINT_BYTES:
            raise InputError(f'{slots:,} views of {actions:,} actions do not fit in a checkpoint')
        self.q, self.e, self.i, self.c, self.tries = np.zeros((len(_PER_ACTION), slots, actions))
        self.alive = np.arange(slots) < features
        self.serial = np.arange(slots)  # Never reused, so it names a parent even once it is gone.
        self.parents = np.zeros((slots, 2), int)
        self.creation_error = np.zeros(slots)
        self.wins = np.zeros(slots, int)
        # Column v lists the features of view v, padded with repeats.
        self._members = np.minimum(np.arange(slots), features - 1)[np.newaxis]
        self._latest = _NO_SITUATION  # With its active views, as a step asks for them thrice.
        self._reindex()

    def __len__(self) -> int:
        return len(self._slots)

    def __contains__(self, members: frozenset[int]) -> bool:
        return members in self._slots

    def active(self, features: Bits) -> Ints:
        """The slots of the views whose features are all on."""
        situation, slots = self._latest
        if situation != features.tobytes():
            slots = (np.logical_and.reduce(features.take(self._members)) & self.alive).nonzero()[0]
            slots = slots if len(slots) else np.array([self.permanent - 1])
            self._latest = features.tobytes(), slots
        return slots

    def members(self, slot: int) -> frozenset[int]:
        """The features of a view."""
        return frozenset(self._members[:, slot].tolist() if self.alive[slot] else ())

    def free_slots(self) -> Ints:
        """The slots that a new view may take."""
        return self.permanent + (~self.alive[self.permanent :]).nonzero()[0]

    def add(self, slot: int, members: frozenset[int], parents: list[int], error: float) -> None:
        """Put an untried view in a slot, in place of any other. `parents` are serial numbers."""
        self.remove(slot)
        missing = len(members) - len(self._members)
        if missing > 0:
            self._members = np.pad(self._members, ((0, missing), (0, 0)), 'edge')
        self._members[:, slot] = sorted(members) + [max(members)] * -missing
        for name in (*_PER_ACTION, 'wins'):
            getattr(self, name)[slot] = 0
        self.serial[slot] = self.serial[self.serial.argmax()] + 1
        self.alive[slot], self.parents[slot], self.creation_error[slot] = True, parents, error
        self._slots[members] = slot

    def remove(self, slot: int) -> None:
        """Free a slot."""
        self._slots.pop(self.members(slot), None)
        self.alive[slot], self.wins[slot] = False, 0
        self._latest = _NO_SITUATION

    def with_parents(self, slots: Ints) -> tuple[Ints, Ints]:
        """Pair these views with each parent that is still there, in the order of `slots`."""
        alive = self.alive.nonzero()[0]
        by_serial = alive[self.serial[alive].argsort()]
        parents = self.parents[slots].ravel()
        found = by_serial.take(self.serial[by_serial].searchsorted(parents), mode='clip')
        there = self.serial[found] == parents
        return slots.repeat(2)[there], found[there]

    def with_subsets(self, slots: Ints) -> tuple[Ints, Ints]:
        """Pair these views with each view made of some of their features, likewise."""
        has = np.zeros((self.permanent, len(slots)), bool)
        has[self._members[:, slots], np.arange(len(slots))] = True
        contains = np.logical_and.reduce(has[self._members]) & self.alive[:, np.newaxis]
        contains[slots, np.arange(len(slots))] = False
        views, subsets = np.divmod(np.flatnonzero(contains.T), len(contains))
        return slots[views], subsets

    def arrays(self) -> Arrays:
        """The set as checkpoint arrays."""
        return {
            name.strip('_'): getattr(self, name) for name in (*_PER_ACTION, *_PER_VIEW, '_members')
        }

    def restore(self, arrays: Arrays) -> None:
        """Take over what `arrays` returned."""
        saved = len(arrays['alive'])
        if saved > len(self.alive):
            raise InputError(f'mu cannot be lowered: the checkpoint has room for {saved:,} views')
        for name in (*_PER_ACTION, *_PER_VIEW):
            kept = getattr(self, name)[:saved]
            kept[:] = arrays[name].reshape(kept.shape)
        self.serial[saved:] = 0
        members = arrays['members'].astype(np.intp, casting='safe').reshape(-1, saved)
        if not 0 <= members.min() <= members.max() < self.permanent - 1:
            raise InputError('a view has a feature that the schema lacks')
        self._members = np.pad(members, ((0, 0), (0, len(self.alive) - saved)))
        self._reindex()

    def _reindex(self) -> None:
        self._slots = {self.members(slot): slot for slot in self.alive.nonzero()[0].tolist()}
        self._latest = _NO_SITUATION
