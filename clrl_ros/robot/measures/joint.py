"""`joint`: one joint's value, by its name."""

from dataclasses import dataclass
from typing import Any

from clrl_ros.errors import InputError
from clrl_ros.robot.file.json_schema import NAME, TEXT
from clrl_ros.robot.file.measure_entry import MeasureEntry
from clrl_ros.robot.message_types import Field
from clrl_ros.robot.sensing.field_path import AtPath
from clrl_ros.robot.sensing.measure import Measure, Measured
from clrl_ros.robot.sensing.sample import Sample


@dataclass(frozen=True)
class JointValue(AtPath, Measure):
    """The item of an array that stands where a joint's name does in the message's list of names."""

    joint: str
    names: str = 'name'

    keys = {'joint': NAME, 'field': TEXT}

    @classmethod
    def parse(cls, entry: MeasureEntry) -> Measure:
        joint, fields = str(entry.values['joint']), entry.fields
        with entry.at('field'):
            path, field = entry.path(entry.values.get('field', 'position'))
            if field is None or fields is None:
                return cls(path, joint)
            names = [n for n in ('name', 'joint_names') if fields.get(n, Field('')).is_array]
            if not names:
                raise InputError('a joint needs a message with a list called name or joint_names')
            if not field.is_array or field.is_message or field.type.endswith('string'):
                raise InputError('with a joint, this must be an array of numbers, such as velocity')
        return cls(path, joint, names[0])

    @property
    def part(self) -> str:
        return f'the {self.path[-1]} of {self.joint}'

    def is_in(self, message: Any) -> bool:
        return self._value(message) is not None

    def read(self, sample: Sample) -> Measured:
        """Unknown where the value is missing or NaN."""
        value = self._value(sample.message)
        return value if value == value else None

    def _value(self, message: Any) -> float | None:
        try:
            return float(self.get(message)[getattr(message, self.names).index(self.joint)])
        except (IndexError, ValueError):
            return None
