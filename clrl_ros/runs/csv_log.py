"""A CSV file that a run appends to, that stays bounded, and that survives a kill."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path

MAX_BYTES = 8 << 20
_MAX_PENDING_ROWS = 100_000
_FORMULA_STARTS = ('=', '+', '-', '@', "'")


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Format rows. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text, lineterminator='\n').writerows(
        [f"'{x}" if isinstance(x, str) and x.startswith(_FORMULA_STARTS) else x for x in row]
        for row in rows
    )
    return text.getvalue()


def whole_lines(path: Path) -> list[bytes]:
    """The lines of a log, less a last one that is torn or still being written."""
    return path.read_bytes().split(b'\n')[:-1] if path.exists() else []


def append_after(path: Path, size: int, header: bytes, content: bytes) -> int:
    """Write after the first `size` bytes, which cuts off a torn row. Return the new size."""
    with path.open('ab') as file:
        size = min(size, file.tell())
        content = content if size else header + content
        file.truncate(size)
        file.write(content)
    return size + len(content)


class CsvLog:
    """Past `MAX_BYTES`, the first quarter of the rows is kept, and every second row of the rest.

    A file that lacks the last columns of the header gets them, empty.
    """

    def __init__(self, path: Path, header: Sequence[str]) -> None:
        self._path = path
        lines = whole_lines(path)
        self._header = csv_text([header]).encode()
        if lines and self._header.startswith(lines[0] + b','):
            padding = b',' * self._header[len(lines[0]) :].count(b',') + b'\n'
            write_atomically(path, self._header + b''.join(line + padding for line in lines[1:]))
            lines = whole_lines(path)
        self._size = sum(map(len, lines)) + len(lines)
        self.last_row = lines[-1].decode().split(',') if len(lines) > 1 else None
        self.pending: deque[Sequence[object]] = deque(maxlen=_MAX_PENDING_ROWS)

    def flush(self) -> None:
        """Write the pending rows. After an OSError they are still pending."""
        if self._size and not self.pending:
            return
        content = csv_text(self.pending).encode()
        self._size = append_after(self._path, self._size, self._header, content)
        self.pending.clear()
        if self._size > MAX_BYTES:
            self._thin()

    def _thin(self) -> None:
        lines = whole_lines(self._path)
        early = len(lines) // 4 + 1
        content = b'\n'.join([*lines[:early], *lines[early:][::-2][::-1], b''])
        write_atomically(self._path, content)
        self._size = len(content)


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file so that a reader, or a kill, finds either the old one or the new."""
    partial = path.with_name(f'.{path.name}.partial')
    partial.write_bytes(content)
    partial.replace(path)
