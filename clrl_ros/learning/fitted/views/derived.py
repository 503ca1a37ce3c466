"""The bits that views are made of: the features, the values of readings, and the past."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clrl_ros.learning.fitted.memory import Memory, action_group, past_name
from clrl_ros.learning.fitted.parts import action_parts
from clrl_ros.learning.fitted.windows import Situation, Steps, Windows
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits


class DerivedBit(NamedTuple):
    """On if a column held a value `lag` steps ago. Action codes follow the sensed columns."""

    name: str
    column: int
    lag: int
    value: float


@dataclass(frozen=True)
class DerivedBits:
    """Bits are only ever appended, so the views of one refit can read those of the next."""

    schema: Schema
    extra: tuple[DerivedBit, ...] = ()

    @cached_property
    def names(self) -> list[str]:
        """The name of every bit."""
        return [*self.schema.features, *(bit.name for bit in self.extra)]

    def updated(self, steps: Steps, memory: Memory) -> 'DerivedBits | None':
        """With the bits that are now needed too; None if the memory has dropped some."""
        needed = _needed(steps, memory)
        sources = {(bit.column, bit.lag) for bit in needed}
        if any(bit.lag and (bit.column, bit.lag) not in sources for bit in self.extra):
            return None
        names = set(self.names)
        fresh = {bit.name: bit for bit in needed if bit.name not in names}
        return DerivedBits(self.schema, (*self.extra, *fresh.values())) if fresh else self

    def read(self, windows: Windows) -> Bits:
        """All bits of each window."""
        features = windows.sensed(0, slice(len(self.schema.features))) != 0
        return np.hstack([features, self.read_extra(windows)]) if self.extra else features

    def read_live(self, situation: Situation) -> Bits:
        """All bits of a live robot."""
        if self.extra or self.schema.readings:
            return self.read(situation.windows())[0]
        return situation.features

    def read_extra(self, windows: Windows) -> Bits:
        """The derived bits of each window."""
        columns, lags, values = self._tests
        sensed = columns < len(self.schema.sensed)
        held = np.empty((len(windows.rows), len(columns)))
        held[:, sensed] = windows.sensed(lags[sensed], columns[sensed])
        codes = action_parts(self.schema.actions).codes
        held[:, ~sensed] = codes[
            windows.action(lags[~sensed]), columns[~sensed] - len(self.schema.sensed)
        ]
        return (held == values) & windows.known(lags)

    @cached_property
    def _tests(self) -> list[np.ndarray]:
        return [np.array(field) for field in list(zip(*self.extra))[1:]]


def _needed(steps: Steps, memory: Memory) -> list[DerivedBit]:
    schema, records = steps.schema, steps.records
    bits = len(schema.features)
    readings = np.concatenate([records['readings'], records['next_readings']])
    present = [((column, 0)) for column in range(bits, len(schema.sensed))]
    needed = []
    for column, lag in [*present, *memory.sensed]:
        name = past_name(schema.sensed[column], lag) if lag else schema.sensed[column]
        if column < bits:
            needed.append(DerivedBit(name, column, lag, 1.0))
            continue
        values = np.unique(readings[:, column - bits])
        if len(values) > 1:
            for value in values[~np.isnan(values)].tolist():
                needed.append(DerivedBit(f'{name}={value:.12g}', column, lag, value))
    for lag in range(1, memory.actions + 1):
        names = action_parts(schema.actions).past_names(action_group(schema), lag)
        needed += [
            DerivedBit(name, at, lag, 1.0) for at, name in enumerate(names, len(schema.sensed))
        ]
    return needed
