"""The bounded store of steps, each as it was measured."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clrl_ros import limits
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import (
    Bits,
    Ints,
    Measurements,
    Past,
    Sensed,
    Transition,
    extended,
)

Records = NDArray[np.void]

NONE = -1
"""In place of an action or a row that there is not, such as one from before the episode."""
UNMEASURED = float(np.finfo(float).min)
"""In place of a number that was not stored. NaN says that there was nothing to measure."""
NEWEST = 0.25
"""The share of a full store that is simply the latest steps."""


STORED = (
    'step place action reward terminated truncated features next_features readings next_readings '
    'legal next_legal is_taught advice previous_action measured next_measured unknown'
)
"""The names of the fields in a checkpoint, in the order of `record_type`."""
_MEASURED_NAMES = 'experience.measured_names'


def record_type(schema: Schema) -> np.dtype[np.void]:
    """Bits are packed. `place` counts the steps since the episode began, or since a gap in it.

    `unknown` marks the features and readings that a migration could not tell: they are off or NaN.
    """
    kinds = schema.features, schema.actions, schema.sensed
    features, actions, sensed = (-(-len(names) // 8) for names in kinds)
    return np.dtype(
        [
            ('step', '<i8'),
            ('place', '<i4'),
            ('action', '<i4'),
            ('reward', '<f8'),
            ('terminated', '?'),
            ('truncated', '?'),
            ('features', 'u1', (features,)),
            ('next_features', 'u1', (features,)),
            ('readings', '<f8', (len(schema.readings),)),
            ('next_readings', '<f8', (len(schema.readings),)),
            ('legal', 'u1', (actions,)),
            ('next_legal', 'u1', (actions,)),
            ('is_taught', '?'),
            ('advice', '<i4'),
            ('previous_action', '<i4'),
            ('measured', '<f8', (len(schema.measured),)),
            ('next_measured', '<f8', (len(schema.measured),)),
            ('unknown', 'u1', (sensed,)),
        ]
    )


def sensed_in(records: Records, schema: Schema, prefix: str = '') -> Sensed:
    """A row of features and readings for each record; with `next_`, those after the action."""
    packed: NDArray[np.uint8] = records[f'{prefix}features']
    bits = np.unpackbits(packed, axis=1, count=len(schema.features)).view(bool)
    return np.hstack([bits, records[f'{prefix}readings']]) if schema.readings else bits


def legal_in(records: Records, schema: Schema, prefix: str = '') -> Bits:
    """The mask of legal actions for each record; with `next_`, that after the action."""
    packed: NDArray[np.uint8] = records[f'{prefix}legal']
    return np.unpackbits(packed, axis=1, count=len(schema.actions)).view(bool)


def unknown_in(records: Records, schema: Schema) -> Bits:
    """For each record, which of the features and readings it does not know."""
    packed: NDArray[np.uint8] = records['unknown']
    return np.unpackbits(packed, axis=1, count=len(schema.sensed)).view(bool)


class Experience:
    """Records, oldest first. A step follows the one before if it starts where that one ended."""

    def __init__(self, schema: Schema) -> None:
        self._schema, self.dtype = schema, record_type(schema)
        self._all_legal = np.full(self.dtype['legal'].shape, 255, np.uint8)
        self.replace(np.zeros(0, self.dtype))

    @property
    def records(self) -> Records:
        """What is stored. Later calls never write into this array."""
        return self._buffer[: self._size]

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """The arrays of a checkpoint, one for each field."""
        columns = zip(STORED.split(), self.dtype.names or (), strict=True)
        arrays = {f'experience.{name}': self.records[field] for name, field in columns}
        return {**arrays, _MEASURED_NAMES: np.array(self._schema.measured, str)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], schema: Schema) -> 'Experience':
        """The reverse of `to_arrays`. The schema may store other numbers than were stored then."""
        experience = cls(schema)
        records = experience.blank(len(arrays['experience.step']))
        names = arrays[_MEASURED_NAMES], np.array(schema.measured, str)
        _, theirs, ours = np.intersect1d(*names, return_indices=True)
        for name, field in zip(STORED.split(), experience.dtype.names or ()):
            stored = arrays[f'experience.{name}']
            if field.endswith('measured'):
                records[field][:, ours] = stored[:, theirs]
            else:
                records[field] = stored.reshape(records[field].shape)
        experience.replace(records)
        return experience

    def blank(self, size: int) -> Records:
        """That many records, for the caller to fill."""
        records = np.zeros(size, self.dtype)
        records['advice'] = records['previous_action'] = NONE
        records['measured'] = records['next_measured'] = UNMEASURED
        return records

    def past_of(self, features: Sensed) -> Past:
        """The latest steps if they led to these features; else none."""
        return self._past if features.tobytes() == self._latest else ()

    def replace(self, records: Records) -> None:
        """Store just these records."""
        self._size = len(records)
        self._buffer: Records = np.zeros(self._size + self._size // 2 + 256, self.dtype)
        self._buffer.view(np.uint8)[: records.nbytes] = records.view(np.uint8)
        self._past: Past = ()
        self._latest: bytes | None = None
        if len(records) and not (records[-1]['terminated'] or records[-1]['truncated']):
            recent = records[-min(records[-1]['place'] + 1, limits.PAST_STEPS) :]
            self._past = tuple(zip(sensed_in(recent, self._schema), recent['action'].tolist()))
            self._latest = sensed_in(recent, self._schema, 'next_')[-1].tobytes()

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
        before, action, reward, after, terminated, truncated, next_legal, *_ = transition
        past, last, bits = (
            self.past_of(before),
            self._buffer[self._size - 1],
            len(self._schema.features),
        )
        self._buffer[self._size] = (
            step,
            last['place'] + 1 if past else 0,
            action,
            reward,
            terminated,
            truncated,
            np.packbits(before[:bits] != 0),
            np.packbits(after[:bits] != 0),
            before[bits:],
            after[bits:],
            last['next_legal'] if past else self._all_legal,
            self._all_legal if next_legal is None else np.packbits(next_legal),
            transition.is_taught,
            NONE if transition.advice is None else transition.advice,
            past[-1][1] if past else NONE,
            self._row(transition.measured),
            self._row(transition.next_measured),
            0,
        )
        self._size += 1
        self._past = extended(past, before.copy(), action)
        self._latest = None if transition.ended else after.tobytes()

    def _row(self, measured: Measurements | None) -> list[float]:
        return [(measured or {}).get(name, UNMEASURED) for name in self._schema.measured]


def repeats_of(pairs: Ints) -> Ints:
    """For each record, how many later ones have the same state and action."""
    newest_first = np.argsort(pairs[::-1], kind='stable')
    ordered = pairs[::-1][newest_first]
    repeats = np.empty(len(pairs), np.intp)
    repeats[newest_first] = np.arange(len(pairs)) - np.searchsorted(ordered, ordered)
    return repeats[::-1]


def lot(numbers: Any) -> Any:
    """A fixed draw from [0, 1) for each number. Multiples of the golden ratio spread evenly."""
    return numbers * (5**0.5 - 1) / 2 % 1


def thinned(steps: Ints, repeats: Ints, size: int, stretch: int) -> Bits:
    """Which records to keep: the newest, then the rare, and among equals an even share of all time.

    Records go in stretches of that many steps, so that those which stay have their past.
    """
    stretches, owner = np.unique(steps // stretch, return_inverse=True)
    rarest = np.full(len(stretches), len(steps))
    np.minimum.at(rarest, owner, repeats)
    order = (rarest + lot(stretches))[owner]
    order[-int(NEWEST * size) :] = -1
    keep = np.zeros(len(steps), bool)
    keep[np.argsort(order, kind='stable')[:size]] = True
    return keep
