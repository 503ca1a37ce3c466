"""One bounded table of action values, shared by threads that each see some of the features."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from clrl_ros.errors import InputError
from clrl_ros.learning.checkpoint import Arrays
from clrl_ros.protocol.transition import Bits, Ints

_THREAD_BYTES = 2
_ENTRY_BYTES = 140  # What Python spends on a dictionary entry, besides the key's content.


class QTable:
    """A row for each thread and state met. Row 0 stays zero, and stands for every other state."""

    def __init__(self, scopes: Sequence[Ints], actions: int, megabytes: int) -> None:
        self.scopes = scopes
        self.q = np.zeros((1, actions))
        self.visits = np.zeros((1, actions), np.int64)
        self._layout = np.concatenate(scopes)
        ends = pairwise(accumulate(map(len, scopes), initial=0))
        self._spans = [(i.to_bytes(_THREAD_BYTES, 'big'), slice(*e)) for i, e in enumerate(ends)]
        self._latest: tuple[bytes, list[bytes]] = b'', []  # A situation is met thrice in a row.
        self._rows: dict[bytes, int] = {}
        self._row_bytes = _ENTRY_BYTES + self.q.nbytes + self.visits.nbytes
        self._used, self._budget = 0, megabytes << 20
        needed = 8 * (len(scopes) * self._row_bytes + len(self._layout))
        if needed > self._budget:
            raise InputError(f'this schema needs memory_mb of at least {(needed >> 20) + 1:,}')

    def __len__(self) -> int:
        return len(self._rows)

    def find(self, features: Bits) -> list[int]:
        """Each thread's row for a situation."""
        row = self._rows.get
        return [row(key, 0) for key in self._keys(features)]

    def find_or_add(self, features: Bits) -> list[int]:
        """Each thread's own row for a situation. Rows found earlier may move."""
        rows = self.find(features)
        if all(rows):
            return rows
        if self._used > self._budget:
            self._forget_rare_states()
        for key in self._keys(features):
            if key not in self._rows:
                self._rows[key] = len(self._rows) + 1
                self._used += self._row_bytes + len(key)
        if len(self) >= len(self.q):
            room = ((0, len(self) * 5 // 4 + 1 - len(self.q)), (0, 0))
            self.q, self.visits = np.pad(self.q, room), np.pad(self.visits, room)
        return self.find(features)

    def states(self) -> Iterator[tuple[int, int, Bits]]:
        """The row, the thread and the bits within its scope, of each state; the commonest first."""
        keys = list(self._rows)
        for index in self._commonest_first().tolist():
            thread = int.from_bytes(keys[index][:_THREAD_BYTES], 'big')
            yield index + 1, thread, np.frombuffer(keys[index], bool, offset=_THREAD_BYTES)

    def arrays(self) -> Arrays:
        """The table as checkpoint arrays."""
        return {
            'keys': np.frombuffer(b''.join(self._rows), np.uint8),
            'key_lengths': np.fromiter(map(len, self._rows), np.int64),
            'q': self.q[: len(self) + 1],
            'visits': self.visits[: len(self) + 1],
        }

    def restore(self, arrays: Arrays) -> None:
        """Take over what `arrays` returned."""
        joined, ends = arrays['keys'].tobytes(), accumulate(arrays['key_lengths'].tolist())
        self._index([joined[start:end] for start, end in pairwise([0, *ends])])
        shape = (len(self) + 1, self.q.shape[1])
        self.q = arrays['q'].astype(float).reshape(shape)
        self.visits = arrays['visits'].astype(np.int64).reshape(shape)

    def _keys(self, features: Bits) -> list[bytes]:
        situation, keys = self._latest
        if situation != features.tobytes():
            seen = features.take(self._layout).tobytes()
            keys = [thread + seen[span] for thread, span in self._spans]
            self._latest = features.tobytes(), keys
        return keys

    def _index(self, keys: list[bytes]) -> None:
        self._rows = {key: row for row, key in enumerate(keys, 1)}
        self._used = len(keys) * self._row_bytes + sum(map(len, keys))

    def _commonest_first(self) -> Ints:
        return np.argsort(-self.visits[1 : len(self) + 1].sum(1), kind='stable')

    def _forget_rare_states(self) -> None:
        keys, order = list(self._rows), self._commonest_first()
        sizes = np.fromiter(map(len, keys), np.int64) + self._row_bytes
        kept = order[sizes[order].cumsum() <= self._budget // 2]
        self._index([keys[index] for index in kept.tolist()])
        rows = np.append(0, kept + 1)
        self.q, self.visits = self.q[rows], self.visits[rows]
