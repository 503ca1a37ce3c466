"""What stored steps know, looked up in the words of a later definition."""

from typing import NamedTuple

import numpy as np

from clrl_ros.learning.experience.records import UNMEASURED, Records, sensed_in, unknown_in
from clrl_ros.protocol.definition import Definition, Meaning
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats
from clrl_ros.robot.file.definition import FEATURE

SIDES = '', 'next_'
"""The prefixes of a record's fields for before and after its action."""


class OldValues(NamedTuple):
    """A value of each step, in two rows: before and after its action. Some are `UNMEASURED`."""

    values: Floats

    @property
    def known(self) -> Bits:
        """Whether each step has the value after its action."""
        return np.asarray(self.values[1] != UNMEASURED)

    @property
    def is_on(self) -> Bits:
        """For a bit, where it is known to be on."""
        return np.asarray(self.values == 1)

    def otherwise(self, other: 'OldValues') -> 'OldValues':
        """With the gaps filled from another column."""
        return OldValues(np.where(self.values == UNMEASURED, other.values, self.values))

    def giving(self, values: Floats | Bits) -> 'OldValues':
        """Values that were computed from these, and so have the same gaps."""
        return OldValues(np.where(self.values == UNMEASURED, UNMEASURED, values))


class OldSteps:
    """`changes` gives, by label, the meanings that the later schema changes."""

    def __init__(self, records: Records, schema: Schema, later: Schema) -> None:
        self.records, self.schema = records, schema
        self.changes = schema.changes(later)
        self.definition = schema.definition or Definition('')
        self.is_comparable = bool(
            later.definition and later.definition.kind == self.definition.kind
        )
        self._former = self.definition.former_topics(later.definition or Definition(''))
        self._sensed = np.stack([sensed_in(records, schema, side) for side in SIDES])
        self._unknown = unknown_in(records, schema)
        self.nothing = OldValues(np.broadcast_to(UNMEASURED, (len(SIDES), len(records))))

    def former(self, meaning: Meaning) -> Meaning:
        """A later meaning, with its topic as it was then named."""
        return meaning._replace(topic=self._former.get(meaning.topic, meaning.topic))

    def named(self, name: str) -> OldValues:
        """A feature, a reading or a stored number."""
        if (index := self.schema.sensed_index.get(name)) is not None:
            return OldValues(
                np.where(self._unknown[:, index], UNMEASURED, self._sensed[..., index])
            )
        if name not in self.schema.measured:
            return self.nothing
        index = self.schema.measured.index(name)
        return OldValues(np.stack([self.records[f'{side}measured'][:, index] for side in SIDES]))

    def measuring(self, text: str, topic: str) -> OldValues:
        """A quantity, under whichever names it was a reading or was stored."""
        _, *wanted = self.former(Meaning('', text, topic))
        readings = (self.definition.labelled.get(FEATURE + n, []) for n in self.schema.readings)
        column = self.nothing
        for label, *quantity in (*(m for own in readings for m in own), *self.definition.measured):
            if quantity == wanted:
                column = column.otherwise(self.named(label.removeprefix(FEATURE)))
        return column
