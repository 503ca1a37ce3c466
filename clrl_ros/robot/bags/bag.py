"""Stream messages from a ROS 2 bag (mcap or sqlite3; a folder or a bare file) or a ROS 1 bag."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from clrl_ros.errors import InputError, import_extra
from clrl_ros.robot.bags.definitions import Definitions
from clrl_ros.robot.bags.files import files_of, open_file
from clrl_ros.robot.bags.storage import Storage, zstd

_COMPRESSED = b'\x28\xb5\x2f\xfd'  # Zstandard starts so, and a ROS 2 message with a zero.


class Bag:
    """An open recording. Relative topic names are looked up in `namespace`."""

    def __init__(self, path: Path, files: dict[str, Storage], namespace: str) -> None:
        self.path, self._files = path, files
        self._namespace, self._is_ros1 = namespace.strip('/'), path.suffix == '.bag'
        self._stored = [topic for file in files.values() for topic in file.topics]
        self._definitions = Definitions(self._stored, self._is_ros1)
        self.fields = self._definitions.fields
        self.topics = {_absolute(topic.name): topic.type for topic in self._stored}

    def resolve(self, topic: str) -> str:
        """The full name of a topic."""
        return topic if topic.startswith('/') else _absolute(f'{self._namespace}/{topic}')

    def remarks(self) -> list[str]:
        """Say which files lack their ends."""
        cut = (name for name, file in self._files.items() if file.is_cut_off)
        return [f'{name} is cut off, as by a power failure; read what is there' for name in cut]

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any, float]]:
        """Each message on these topics in the order recorded: its topic, itself and its time."""
        wanted = {}
        for stored in self._stored:
            if names := [name for name in topics if self.resolve(name) == _absolute(stored.name)]:
                if not (decode := self._definitions.decoder(stored.type)):
                    raise InputError(
                        f'{self.path} does not define {stored.type}, the type of '
                        f'{stored.name}; record it with Iron or later, or as mcap'
                    )
                wanted[stored.name] = names, decode
        with _reading(self.path):
            for file in self._files.values():
                for time, topic, data in file.records(wanted):
                    if data[:4] == _COMPRESSED and not self._is_ros1:
                        data = zstd().decompress(data)
                    names, decode = wanted[topic]
                    try:
                        message = decode(data)
                    except Exception as error:
                        if file.is_cut_off:
                            continue  # Its end has been lost.
                        raise InputError(f'a message on {topic} is malformed: {error}') from error
                    for name in names:
                        yield name, message, time * 1e-9


@contextmanager
def open_bag(path: str | Path, namespace: str = '') -> Iterator[Bag]:
    """Open a recording."""
    import_extra('rosbags')
    path = Path(path).expanduser()
    with ExitStack() as cleanup:
        files = {}
        for file in files_of(path):
            with _reading(file):
                files[file.name] = open_file(file, cleanup)
        bag = Bag(path, files, namespace)
        if not bag.topics and bag.remarks():
            raise InputError(f'{path} is cut off before its first message; nothing to recover')
        yield bag


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each storage format and compression has errors of its own
        raise InputError(f'cannot read the bag {path}: {error}') from error


def _absolute(topic: str) -> str:
    return f'/{topic.lstrip("/")}'
