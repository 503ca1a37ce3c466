"""Moments with their past, in one form for a live robot and for stored experience."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from clrl_ros import limits
from clrl_ros.learning.experience.keys import crossed
from clrl_ros.learning.experience.records import NONE, Records, legal_in, sensed_in, unknown_in
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats, Ints, Past, Sensed

_MAX_CONTEXTS = 200
LAGS = np.arange(limits.PAST_STEPS + 1)


class Situation(NamedTuple):
    """What a live robot senses, and how it got there."""

    features: Sensed
    past: Past

    def windows(self) -> 'Windows':
        """The same, as one window."""
        frames = np.array([self.features, *(seen for seen, _ in reversed(self.past))])
        actions = np.array([NONE, *(action for _, action in reversed(self.past)), NONE])
        return Windows(lambda: frames, actions, np.where(len(frames) > LAGS, LAGS, NONE)[None])


@dataclass(frozen=True)
class Windows:
    """Row i looks at the frames `rows[i]`: the present, then each earlier step of its episode."""

    frames: Callable[[], Sensed]
    """Gives what was sensed in each frame. Most refits of a large schema never ask."""
    actions: Ints
    """The action taken in each frame, and then `NONE`."""
    rows: Ints

    def sensed(self, lag: Any = 0, columns: Any = slice(None)) -> Sensed:
        """What was sensed `lag` steps ago. It means nothing where that is not `known`."""
        return self.frames()[self.rows[:, lag], columns]

    def action(self, lag: Any) -> Ints:
        """The action taken `lag` steps ago, or `NONE`."""
        return self.actions[self.rows[:, lag]]

    def known(self, lag: Any) -> Bits:
        """Whether the episode had begun `lag` steps ago."""
        return self.rows[:, lag] != NONE

    def take(self, index: Any) -> 'Windows':
        """Some of the rows."""
        return replace(self, rows=self.rows[index])


@dataclass(frozen=True)
class Steps:
    """Records, with the windows before and after each one's action."""

    schema: Schema
    records: Records
    before: Windows
    after: Windows

    @classmethod
    def of(cls, records: Records, schema: Schema) -> 'Steps':
        """Link each record to those before it in its episode, as far as they are still stored."""
        size, step, place = len(records), records['step'][:, None], records['place'][:, None]
        rows = np.maximum(np.arange(size)[:, None] - LAGS, 0)
        rows[(place < LAGS) | (records['step'][rows] != step - LAGS)] = NONE
        next_rows = np.column_stack([size + np.arange(size), rows[:, :-1]])
        frames = cache(lambda: np.vstack([sensed_in(records, schema, p) for p in ('', 'next_')]))
        actions = np.concatenate([records['action'], np.full(size + 1, NONE)])
        return cls(schema, records, *(Windows(frames, actions, own) for own in (rows, next_rows)))

    def __len__(self) -> int:
        return len(self.records)

    @property
    def step(self) -> Ints:
        """The number of each step in the learner's life."""
        return self.records['step'].astype(np.intp)

    @property
    def action(self) -> Ints:
        """The action of each step."""
        return self.records['action'].astype(np.intp)

    @property
    def reward(self) -> Floats:
        """The reward of each step."""
        return self.records['reward'].astype(float)

    @property
    def terminated(self) -> Bits:
        """Whether each step ended its episode, other than by a time limit."""
        return self.records['terminated'].astype(bool)

    @property
    def is_followed(self) -> Bits:
        """Whether the next of these steps is the next of each one's episode."""
        return np.append((np.diff(self.step) == 1) & (self.records['place'][1:] > 0), False)

    @property
    def unknown(self) -> Bits:
        """Which of the features and readings each step cannot know, as after a migration."""
        return unknown_in(self.records, self.schema)

    def legal(self, prefix: str = '') -> Bits:
        """The legal actions of each step; with `next_`, those after it."""
        return legal_in(self.records, self.schema, prefix)

    def has_its_past(self, depth: int) -> Bits:
        """Whether that many earlier steps of each one's episode are still stored."""
        needed = np.minimum(self.records['place'], depth)
        return self.before.rows[np.arange(len(self)), needed] != NONE

    def take(self, index: Any) -> 'Steps':
        """Some of the steps, which keep their past."""
        records = self.records[index]
        return Steps(self.schema, records, self.before.take(index), self.after.take(index))

    def by_context(self, size: int) -> dict[str, 'Steps']:
        """Up to `size` steps, spread over time, of each of the schema's commonest contexts."""
        position = self.schema.context_bits
        bits = self.records['features'][:, position // 8] & (128 >> position % 8) != 0
        cells = np.zeros(len(self), np.intp)
        for bit in bits.T:
            cells = crossed(cells, bit)
        found = {}
        for cell in np.argsort(-np.bincount(cells), kind='stable')[:_MAX_CONTEXTS]:
            rows = np.flatnonzero(cells == cell)
            label = self.schema.context_label(bits[rows[0]])
            found[label] = self.take(rows[:: -(-len(rows) // size)])
        return dict(sorted(found.items()))
