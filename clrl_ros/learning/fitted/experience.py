"""The bounded store of transitions."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from clrl_ros.learning.fitted.keys import crossed
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Ints, Transition

MAX_SAMPLED = 200

Records = NDArray[np.void]


class Experience:
    """Transitions as records with packed bits, oldest first."""

    def __init__(self, schema: Schema) -> None:
        features, actions = (-(-len(names) // 8) for names in (schema.features, schema.actions))
        self.dtype = np.dtype(
            [
                ('step', '<i8'),
                ('reward', '<f8'),
                ('action', '<i4'),
                ('terminated', '?'),
                ('before', 'u1', (features,)),
                ('after', 'u1', (features,)),
                ('legal', 'u1', (actions,)),
                ('next_legal', 'u1', (actions,)),
            ]
        )
        self._all_legal = np.full(actions, 255, np.uint8)
        self._buffer: Records = np.zeros(256, self.dtype)
        self._size, self._actions = 0, len(schema.actions)

    @property
    def records(self) -> Records:
        """What is stored. Later calls never write into this array."""
        return self._buffer[: self._size]

    def last_legal(self) -> Bits:
        """The actions that were legal before the latest transition, as far as is known."""
        return np.unpackbits(self.records[-1]['legal'], count=self._actions).view(bool)

    def replace(self, records: Records) -> None:
        """Store just these records."""
        if records.dtype != self.dtype:
            raise ValueError('the experience does not match the schema')
        self._size = len(records)
        self._buffer = np.zeros(self._size + self._size // 2 + 256, self.dtype)
        self._buffer.view(np.uint8)[: records.nbytes] = records.view(np.uint8)

    def keep(self, kept: Bits) -> None:
        """Drop those of the oldest records that are not marked."""
        if kept.all():
            return
        rows = self.records.view(np.uint8).reshape(self._size, -1)
        kept = np.pad(kept, (0, self._size - len(kept)), constant_values=True)
        self.replace(rows[kept].view(self.dtype).ravel())

    def add(self, step: int, transition: Transition) -> None:
        """Store a transition. Its own legal mask is the one that the previous one ended on."""
        if self._size == len(self._buffer):
            self.replace(self.records)
        features, action, reward, after, terminated, _, next_legal = transition
        before, last = np.packbits(features), self._buffer[self._size - 1]
        follows = self._size and not last['terminated'] and last['after'].data == before.data
        self._buffer[self._size] = (
            step,
            reward,
            action,
            terminated,
            before,
            np.packbits(after),
            last['next_legal'] if follows else self._all_legal,
            self._all_legal if next_legal is None else np.packbits(next_legal),
        )
        self._size += 1


def thinned(pairs: Ints, size: int) -> Bits:
    """Which records to keep: the latest of each (state, action), so that rare ones survive."""
    newest_first = np.argsort(pairs[::-1], kind='stable')
    ordered = pairs[::-1][newest_first]
    rank = np.empty(len(pairs), np.intp)
    rank[newest_first] = np.arange(len(pairs)) - np.searchsorted(ordered, ordered)
    keep = np.zeros(len(pairs), bool)
    keep[np.argsort(rank, kind='stable')[:size]] = True
    return keep[::-1]


class Batch:
    """Records as plain columns. `observations` holds every `before`, then every `after`."""

    def __init__(self, records: Records, schema: Schema) -> None:
        self.records, self.schema, self.size = records, schema, len(records)
        self.step = records['step'].copy()
        self.reward = records['reward'].copy()
        self.action = records['action'].astype(np.intp)
        self.terminated = records['terminated'].copy()

    @cached_property
    def observations(self) -> NDArray[np.uint8]:
        """One row a feature and one column an observation."""
        packed = np.concatenate([self.records['before'], self.records['after']])
        return np.unpackbits(packed.T.copy(), axis=0, count=len(self.schema.features))

    def samples(self, size: int) -> dict[str, Ints]:
        """Up to `size` records, spread over time, of each of the schema's commonest contexts."""
        bits = self.observations[self.schema.context_bits, : self.size]
        cells, found = np.zeros(self.size, np.intp), {}
        for bit in bits:
            cells = crossed(cells, bit)
        for cell in np.argsort(-np.bincount(cells), kind='stable')[:MAX_SAMPLED]:
            rows = np.flatnonzero(cells == cell)
            found[self.schema.context_label(bits[:, rows[0]] > 0)] = rows[:: -(-len(rows) // size)]
        return dict(sorted(found.items()))

    def legal(self, field: str, rows: Ints | slice = slice(None)) -> Bits:
        """The masks `legal` or `next_legal` of some records."""
        packed = self.records[field][rows]
        return np.unpackbits(packed, axis=1, count=len(self.schema.actions)).view(bool)
