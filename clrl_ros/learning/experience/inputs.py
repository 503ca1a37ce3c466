"""The one stage that turns a moment and its past into a row of named inputs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clrl_ros.learning.experience.memory import STEADYING, Memory
from clrl_ros.learning.experience.parts import ActionParts, action_parts
from clrl_ros.learning.experience.windows import LAGS, Windows
from clrl_ros.protocol.names import variable_of
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Sensed

_FADING = 0.45 ** LAGS[: STEADYING + 1]
"""The votes of the present and of earlier steps. The present outvotes all the others together."""


@dataclass(frozen=True)
class Inputs:
    """What is sensed, then what is remembered of it, then the codes of remembered actions."""

    schema: Schema
    memory: Memory = Memory()

    @property
    def parts(self) -> ActionParts:
        """The parts of the schema's actions."""
        return action_parts(self.schema.actions)

    @cached_property
    def names(self) -> list[str]:
        """Such as `height`, `height.change`, `cue.3_ago=left` and `action.1_ago=north`."""
        sensed = self.schema.sensed
        names = [*sensed, *(f'{sensed[column]}.change' for column in self.memory.speeds)]
        for column, lag in self.memory.cues:
            variable = variable_of(sensed[column])
            names.append(f'{variable}.{lag}_ago{sensed[column].removeprefix(variable)}')
        for lag in range(1, self.memory.actions + 1):
            names += self.parts.past_names(self.action_group, lag)
        return names

    @cached_property
    def action_group(self) -> str:
        """The group of the earlier actions, which no sensor has."""
        name = 'action'
        while name in self.schema.groups:
            name += '_'
        return name

    @cached_property
    def first_action(self) -> int:
        """The position at which the earlier actions start."""
        return len(self.schema.sensed) + len(self.memory.speeds) + len(self.memory.cues)

    @cached_property
    def is_bit(self) -> Bits:
        """Whether each input is a bit, and not a number."""
        sources = [*range(len(self.schema.sensed)), *self.memory.speeds]
        sources += [column for column, _ in self.memory.cues]
        bits = np.array(sources) < len(self.schema.features)
        return np.pad(bits, (0, len(self.names) - len(bits)), constant_values=True)

    def read(self, windows: Windows) -> Sensed:
        """A row for each window. Whatever is from before the episode reads as 0."""
        memory, now = self.memory, windows.sensed()
        for name in memory.steadied:
            columns = self.schema.variables[name]
            lags = LAGS[: STEADYING + 1]
            seen = windows.sensed(lags[:, None], columns)
            votes = np.einsum('rlc,rl->rc', seen, windows.known(lags) * _FADING)
            now[:, columns] = (votes.argmax(1)[:, None] == np.arange(len(columns))) & (votes > 0)
        blocks = [now]
        if memory.speeds:
            columns = np.array(memory.speeds)
            with np.errstate(invalid='ignore'):
                change = now[:, columns] - windows.sensed([[1]], columns)[:, 0]
            blocks.append(np.where(windows.known([1]) & np.isfinite(change), change, 0))
        if memory.cues:
            columns, lags = np.array(memory.cues).T
            blocks.append(np.where(windows.known(lags), windows.sensed(lags, columns), False))
        blocks += [self.parts.codes[windows.action(lag)] > 0 for lag in LAGS[1:][: memory.actions]]
        return np.concatenate(blocks, axis=1) if blocks[1:] else now
