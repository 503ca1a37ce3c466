"""`count`: the length of a list."""

from dataclasses import dataclass

from clrl_ros.errors import InputError
from clrl_ros.robot.file.json_schema import TEXT
from clrl_ros.robot.file.measure_entry import MeasureEntry
from clrl_ros.robot.sensing.field_path import EACH, AtPath
from clrl_ros.robot.sensing.measure import Measure, Measured
from clrl_ros.robot.sensing.sample import Sample


@dataclass(frozen=True)
class ItemCount(AtPath, Measure):
    """The number of items that a path with `[*]` leads to."""

    keys = {'count': TEXT}

    @classmethod
    def parse(cls, entry: MeasureEntry) -> Measure:
        with entry.at('count'):
            path, field = entry.path(entry.values['count'], allow_each=True)
            if path[-1:] == (EACH,):
                return cls(path)
            if field and not field.is_array:
                raise InputError(f'only a list has a count, and this is a {field.type}')
        return cls((*path, EACH))

    def read(self, sample: Sample) -> Measured:
        """Unknown where an array on the way is too short for its index."""
        try:
            return float(len(self.get(sample.message)))
        except IndexError:
            return None
