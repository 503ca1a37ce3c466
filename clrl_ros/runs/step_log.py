"""The latest steps of a run, one by one, in two files of bounded size.

A file is one line of JSON, which is the schema, followed by rows of a fixed size.
"""

import json
import struct
import zlib
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clrl_ros import limits
from clrl_ros.errors import InputError
from clrl_ros.protocol.logged_step import CHOOSERS, LoggedStep
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import RESULTS, Bits, Past, Sensed
from clrl_ros.runs.csv_log import append_after

STEPS, EARLIER_STEPS = 'steps.bin', 'steps.earlier.bin'
MAX_BYTES = 4 << 20
ENDINGS = None, 'truncated', 'terminated', *RESULTS
_HEAD = struct.Struct('<qdHBB?Q')
_HEAD_FIELDS = [
    ('step', '<i8'),
    ('reward', '<f8'),
    ('action', '<u2'),
    ('chooser', 'u1'),
    ('ending', 'u1'),
    ('follows', '?'),
    ('guards', '<u8'),
]


def guard_bit(feature: str) -> int:
    """A hidden feature's place in a row's `guards`, which stays as other features come and go."""
    return 1 << zlib.crc32(feature.encode()) % 64


def _row_type(schema: Schema) -> np.dtype[Any]:
    features = 'features', 'u1', (-(-len(schema.features) // 8),)
    legal = 'legal', 'u1', (-(-len(schema.actions) // 8),)
    return np.dtype([*_HEAD_FIELDS, features, legal, ('readings', '<f8', (len(schema.readings),))])


def _first_line(schema: Schema) -> bytes:
    return json.dumps(schema.as_dict()).encode() + b'\n'


def _rows(path: Path, schema: Schema) -> NDArray[Any]:
    """The whole rows of a file; none if it is missing, or of another schema."""
    content = path.read_bytes() if path.exists() else b''
    first, kind = _first_line(schema), _row_type(schema)
    body = content[len(first) :] if content.startswith(first) else b''
    return np.frombuffer(body, kind, len(body) // kind.itemsize)


class StepLog:
    """Appends to `STEPS`. When that passes `MAX_BYTES`, it replaces `EARLIER_STEPS`."""

    def __init__(self, folder: Path, schema: Schema) -> None:
        self._path, self._first_line = folder / STEPS, _first_line(schema)
        self._features = len(schema.features)
        self._all_legal = np.packbits(np.ones(len(schema.actions), bool)).tobytes()
        rows = _rows(self._path, schema)
        self._size = len(self._first_line) + rows.nbytes if len(rows) else 0
        self.last_step = int(rows['step'][-1]) if len(rows) else 0
        self._pending: deque[bytes] = deque(maxlen=MAX_BYTES // rows.itemsize + 1)

    def add(self, number: int, step: LoggedStep) -> None:
        """Keep a step until the next `flush`."""
        features, action, reward, _, terminated, truncated, _, *_ = step.transition
        ending = step.result or ('terminated' if terminated else 'truncated' if truncated else None)
        chooser = CHOOSERS.index(step.chooser)
        measured = step.transition.measured or {}
        guards = sum({guard_bit(name) for name, value in measured.items() if value == 1})
        self._pending.append(
            _HEAD.pack(number, reward, action, chooser, ENDINGS.index(ending), step.follows, guards)
            + np.packbits(features[: self._features] != 0).tobytes()
            + (self._all_legal if step.legal is None else np.packbits(step.legal).tobytes())
            + features[self._features :].astype('<f8').tobytes()
        )

    def flush(self) -> None:
        """Write the pending steps. After an OSError they are still pending."""
        if not self._pending:
            return
        if self._size > len(self._first_line) + MAX_BYTES and self._path.exists():
            self._path.replace(self._path.with_name(EARLIER_STEPS))
            self._size = 0
        self._size = append_after(self._path, self._size, self._first_line, b''.join(self._pending))
        self._pending.clear()


@dataclass(frozen=True)
class StepTable:
    """The steps on record, oldest first. `rows` has the fields of `_HEAD_FIELDS`."""

    schema: Schema
    rows: NDArray[Any]

    def sensed(self, where: slice = slice(None)) -> Sensed:
        """What the robot sensed before each of these steps."""
        rows = self.rows[where]
        bits = np.unpackbits(rows['features'], 1, len(self.schema.features)).view(bool)
        return np.hstack([bits, rows['readings']]) if self.schema.readings else bits

    def legal(self, where: slice = slice(None)) -> Bits:
        """The actions that were legal at each of these steps."""
        return np.unpackbits(self.rows['legal'][where], 1, len(self.schema.actions)).view(bool)

    def position(self, step: int) -> int:
        """The row of a step."""
        numbers = self.rows['step']
        if not len(found := np.flatnonzero(numbers == step)):
            raise InputError(
                f'step {step:,} is not on record; the run holds steps from {numbers[0]:,} to '
                f'{numbers[-1]:,}'
            )
        return int(found[-1])

    def past(self, position: int) -> Past:
        """The unbroken steps that led to a row, as far as a policy looks back."""
        rows, first = self.rows, position
        while (
            first > max(position - limits.PAST_STEPS, 0)
            and rows['follows'][first]
            and rows['step'][first - 1] == rows['step'][first] - 1
        ):
            first -= 1
        earlier = slice(first, position)
        return list(zip(self.sensed(earlier), rows['action'][earlier].tolist()))


def read_steps(folder: Path) -> StepTable | None:
    """The steps in a run folder, which may still be written to; None if it has none."""
    paths = [folder / name for name in (EARLIER_STEPS, STEPS) if (folder / name).exists()]
    lines = [path.read_bytes().partition(b'\n') for path in paths]
    if not (whole := [line for line, newline, _ in lines if newline]):
        return None
    try:
        schema = Schema(**json.loads(whole[-1]))
    except (TypeError, ValueError) as error:
        raise InputError(f'{folder / STEPS} is not as a run writes it: {error}') from error
    rows = np.concatenate([_rows(path, schema) for path in paths])
    ranges = {'action': schema.actions, 'chooser': CHOOSERS, 'ending': ENDINGS}
    if bad := [name for name, known in ranges.items() if (rows[name] >= len(known)).any()]:
        raise InputError(f'{folder / STEPS} is not as a run writes it: an unknown {bad[0]}')
    return StepTable(schema, rows) if len(rows) else None
