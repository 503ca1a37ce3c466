"""Stream messages from a ROS 2 bag (mcap or sqlite3; a folder or a bare file) or a ROS 1 bag."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clrl_ros.errors import InputError, import_extra
from clrl_ros.robot.message_types import Field

# Fast DDS reserves room to align each empty array, and records that room at the message's end.
_PADDINGS = range(4, 68, 4)


class Bag:
    """An open recording. Relative topic names are looked up in `namespace`."""

    def __init__(self, path: Path, reader: Any, namespace: str) -> None:
        self.path = path
        self._reader = reader
        self._error = import_extra('rosbags.highlevel').AnyReaderError
        self._namespace = namespace.strip('/')
        self.topics = {_absolute(c.topic): c.msgtype for c in reader.connections}

    def resolve(self, topic: str) -> str:
        """The full name of a topic."""
        return topic if topic.startswith('/') else _absolute(f'{self._namespace}/{topic}')

    def fields(self, message_type: str) -> dict[str, Field] | None:
        """The fields of a type, if the bag defines it."""
        definition = self._reader.typestore.fielddefs.get(message_type)
        return definition and {name: _field(*description) for name, description in definition[1]}

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any, float]]:
        """Each message on these topics in the order recorded: its topic, itself and its time."""
        names = {
            c.topic: [topic for topic in topics if self.resolve(topic) == _absolute(c.topic)]
            for c in self._reader.connections
        }
        connections = [c for c in self._reader.connections if names[c.topic]]
        for connection in connections:
            if self.fields(connection.msgtype) is None:
                raise InputError(
                    f'{self.path} does not define {connection.msgtype}, the type of '
                    f'{connection.topic}; record it with Iron or later, or as mcap'
                )
        if connections:
            with _reading(self.path):
                for connection, time, data in self._reader.messages(connections):
                    message = self._decode(data, connection.msgtype)
                    for topic in names[connection.topic]:
                        yield topic, message, time * 1e-9

    def _decode(self, data: bytes, message_type: str) -> Any:
        try:
            return self._reader.deserialize(data, message_type)
        except self._error:
            for padding in _PADDINGS:
                try:
                    return self._reader.deserialize(data[:-padding], message_type)
                except self._error:
                    continue
            raise


@contextmanager
def open_bag(path: str | Path, namespace: str = '') -> Iterator[Bag]:
    """Open a recording."""
    highlevel = import_extra('rosbags.highlevel')
    typesys = import_extra('rosbags.typesys')
    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f'there is no bag at {path}')
    if path.is_dir() and not (path / 'metadata.yaml').exists():
        raise InputError(f'{path} has no metadata.yaml; give the .mcap, .db3 or .bag file itself')
    with _reading(path):
        # Bags from before Iron hold no definitions, so the standard ones stand in.
        standard = typesys.get_typestore(typesys.Stores.ROS2_HUMBLE)
        folder_or_file = path.parent if path.name == 'metadata.yaml' else path
        reader = highlevel.AnyReader([folder_or_file], default_typestore=standard)
        reader.open()
    try:
        yield Bag(path, reader, namespace)
    finally:
        reader.close()


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each storage format and compression has errors of its own
        raise InputError(f'cannot read the bag {path}: {error}') from error


def _absolute(topic: str) -> str:
    return f'/{topic.lstrip("/")}'


def _field(kind: Any, detail: Any) -> Field:
    if kind.name in ('ARRAY', 'SEQUENCE'):
        item, length = detail
        return Field(_field(*item).type, True, length, kind.name == 'ARRAY')
    return Field(detail if kind.name == 'NAME' else detail[0])
