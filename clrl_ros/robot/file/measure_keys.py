"""Read the keys by which a feature or a reward takes a value from a topic."""

from typing import Any

from clrl_ros.robot.file.measure_entry import MeasureEntry
from clrl_ros.robot.file.source import Source
from clrl_ros.robot.measures import MEASURE_KEYS, MEASURE_KINDS
from clrl_ros.robot.sensing.measure import Measure
from clrl_ros.yaml_file import Key


def read_measure(source: Source, key: Key, entry: dict[str, Any]) -> Measure:
    """The value that an entry takes from its topic. With no other key, it is a plain `field`."""
    message_type = source.topic_type(key, entry['topic'], entry)
    name = source.at_most_one(key, entry, *(n for n in MEASURE_KINDS if n != 'field')) or 'field'
    kind = MEASURE_KINDS[name]
    for other in entry:
        if other in MEASURE_KEYS and other not in kind.keys:
            owner = next(n for n, k in MEASURE_KINDS.items() if other in k.keys)
            if name == 'field':
                raise source.file.error((*key, other), f'goes with {owner}')
            source.at_most_one(key, entry, name, other)
    source.needs_tf |= kind.needs_tf
    return kind.parse(MeasureEntry(source.file, key, entry, message_type, source.types))
