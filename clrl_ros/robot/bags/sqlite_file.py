"""A bag's sqlite3 file, whole or not. rosbags reads neither a torn one nor its journal."""

import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from clrl_ros.robot.bags.storage import StoredMessage, StoredTopic


class SqliteFile:
    """The recording itself is never written to. `cleanup` closes it."""

    def __init__(self, path: Path, cleanup: ExitStack) -> None:
        logs = [Path(f'{path}-{ending}') for ending in ('wal', 'journal')]
        logs = [log for log in logs if log.exists() and log.stat().st_size]
        address = f'{path.resolve().as_uri()}?immutable=1'
        if logs:  # The last messages are in these, and SQLite has to write to take them in.
            folder = Path(cleanup.enter_context(TemporaryDirectory()))
            for file in (path, *logs):
                shutil.copyfile(file, folder / file.name)
            address = (folder / path.name).as_uri()
        self._database = cleanup.enter_context(closing(sqlite3.connect(address, uri=True)))
        query = self._database.execute
        query('PRAGMA writable_schema = ON')  # Accept a file that is shorter than its header says.
        with path.open('rb') as stream:
            header = stream.read(32)
        pages, page_size = int.from_bytes(header[28:], 'big'), int.from_bytes(header[16:18], 'big')
        self._is_torn = not logs and path.stat().st_size < pages * page_size
        self.is_cut_off = bool(logs) or self._is_torn
        definitions = {}
        with suppress(sqlite3.OperationalError):  # The table is there from Iron on.
            definitions = dict(
                query('SELECT topic_type, encoded_message_definition FROM message_definitions')
            )
        self._topics = {
            key: StoredTopic(name, kind, definitions.get(kind, ''))
            for key, name, kind in query('SELECT id, name, type FROM topics')
        }
        self.topics = list(self._topics.values())

    def records(self, topics: Collection[str]) -> Iterator[StoredMessage]:
        """The messages on these topics, by their times; in a torn file, as they were written."""
        keys = ', '.join(str(int(key)) for key, t in self._topics.items() if t.name in topics)
        order = 'id' if self._is_torn else 'timestamp, id'
        select = f'SELECT timestamp, topic_id, data FROM messages WHERE topic_id IN ({keys})'
        try:
            for time, key, data in self._database.execute(f'{select} ORDER BY {order}'):
                yield time, self._topics[key].name, data
        except sqlite3.DatabaseError:
            if not self._is_torn:
                raise
