"""`field`: a value of a message, or any item of a list."""

from dataclasses import dataclass, replace
from typing import Any

from clrl_ros.errors import InputError, listed
from clrl_ros.robot.file.json_schema import TEXT
from clrl_ros.robot.file.measure_entry import MeasureEntry
from clrl_ros.robot.sensing.detectors import Test
from clrl_ros.robot.sensing.field_path import EACH, AtPath, require_plain
from clrl_ros.robot.sensing.measure import ABSENT, Measure, Measured
from clrl_ros.robot.sensing.sample import Sample


@dataclass(frozen=True)
class FieldValue(AtPath, Measure):
    """The value at a path. A text counts as its place among `texts`, or as -1.

    Of the items that a path with `[*]` leads to, it is the one that best passes `test`.
    """

    base: str | None = None
    texts: tuple[str, ...] = ()
    test: Test | None = None

    keys = {'field': TEXT}

    @classmethod
    def parse(cls, entry: MeasureEntry) -> Measure:
        fields = entry.fields
        if 'field' not in entry.values and fields is not None and 'data' not in fields:
            with entry.at():
                raise InputError(
                    f'needs a field, or a measure such as sector; {entry.message_type} has: '
                    f'{listed(fields)}'
                )
        with entry.at('field'):
            path, field = entry.path(entry.values.get('field', 'data'), allow_each=True)
            if field:
                require_plain(field, entry.types)
        is_bool = entry.message_type == 'std_msgs/msg/Bool'
        return cls(path, field.type if field else 'bool' if is_bool else None)

    @property
    def value_type(self) -> str | None:
        return self.base

    def used_for(self, test: Test | None) -> Measure:
        if EACH not in self.path:
            return self
        if test is None or test.is_bins:
            raise InputError('[*] asks whether any item passes above, below, between or equals')
        return replace(self, test=test)

    def read(self, sample: Sample) -> Measured:
        """Unknown where an array is too short, or the value is NaN."""
        try:
            value = self.get(sample.message)
        except IndexError:
            return None
        if self.test:
            return self._best(self.test, [self._number(item) for item in value])
        return value if type(value) is float and value == value else self._number(value)

    def _number(self, value: Any) -> Measured:
        if isinstance(value, str):
            return self.texts.index(value) if value in self.texts else -1
        number = float(value[0] if isinstance(value, bytes) else value)
        return number if number == number else None

    def _best(self, test: Test, items: list[Measured]) -> Measured:
        best = max((item for item in items if item is not None), key=test.grade, default=ABSENT)
        return None if None in items and not test.passes(best) else best
