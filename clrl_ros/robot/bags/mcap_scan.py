"""An mcap file with no usable index, read from its start for as far as it goes.

The layout is that of https://mcap.dev/spec. Libraries give up on a chunk that is not whole.
"""

import io
import struct
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

from clrl_ros.errors import InputError, import_extra
from clrl_ros.robot.bags.storage import StoredMessage, StoredTopic, zstd

_MAGIC = b'\x89MCAP0\r\n'
_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _LAST_KIND = 2, 3, 4, 5, 6, 15
_RECORD, _MESSAGE_HEAD = struct.Struct('<BQ'), struct.Struct('<H4xQ8x')
_CHUNK_HEAD = 28  # bytes before the name of the compression
_LARGEST_RECORD = 1 << 31


class McapScan:
    """Messages come in the order in which they were written."""

    def __init__(self, path: Path) -> None:
        self._path, self.is_cut_off = path, True
        self._channels: dict[int, StoredTopic] = {}
        schemas: dict[int, list[str]] = {}
        for kind, body in self._scan():
            if kind == _SCHEMA:
                name, _, definition = _texts(body, 2, 3)
                schemas[_number(body, 0, 2)] = [name, definition]
            elif kind == _CHANNEL:
                schema = schemas.get(_number(body, 2, 2), ['', ''])
                self._channels[_number(body, 0, 2)] = StoredTopic(*_texts(body, 4, 1), *schema)
            self.is_cut_off = kind != _FOOTER
        self.topics = list(self._channels.values())

    def records(self, topics: Collection[str]) -> Iterator[StoredMessage]:
        """The messages on these topics. One that was written late gets the time of the last."""
        names = {key: topic.name for key, topic in self._channels.items() if topic.name in topics}
        latest = 0
        for kind, body in self._scan() if names else ():
            if kind == _MESSAGE and len(body) >= _MESSAGE_HEAD.size:
                channel, time = _MESSAGE_HEAD.unpack_from(body)
                if channel in names:
                    latest = max(latest, time)
                    yield latest, names[channel], body[_MESSAGE_HEAD.size :]

    def _scan(self) -> Iterator[tuple[int, bytes]]:
        with self._path.open('rb') as file:
            if not _MAGIC.startswith(file.read(len(_MAGIC))):
                raise InputError(f'{self._path.name} is not an mcap file')
            yield from _records(file, is_in_chunk=False)


def _records(stream: BinaryIO, is_in_chunk: bool) -> Iterator[tuple[int, bytes]]:
    """Each whole record, also from within chunks. A power failure may leave zeros at the end."""
    head = stream.read(_RECORD.size)
    while len(head) == _RECORD.size:
        kind, size = _RECORD.unpack(head)
        if not kind or size > _LARGEST_RECORD:
            return
        body, head = stream.read(size), stream.read(_RECORD.size)
        is_whole = len(body) == size and head[:1] != b'\0'  # The zeros may begin within it.
        if kind == _CHUNK and not is_in_chunk:
            yield from _records(io.BytesIO(_unpacked(body)), is_in_chunk=True)
        elif is_whole and kind <= _LAST_KIND:
            yield kind, body
        if kind == _FOOTER:
            return


def _unpacked(chunk: bytes) -> bytes:
    """As much of a chunk's content as can be had."""
    (compression,) = _texts(chunk, _CHUNK_HEAD, 1)
    data = chunk[_CHUNK_HEAD + 4 + len(compression) + 8 :]
    try:
        if compression == 'zstd':
            return bytes(zstd().ZstdDecompressor().decompress(data))
        if compression == 'lz4':
            return bytes(import_extra('lz4.frame').LZ4FrameDecompressor().decompress(data))
    except (RuntimeError, zstd().ZstdError):
        return b''
    return data


def _number(body: bytes, start: int, size: int) -> int:
    return int.from_bytes(body[start : start + size], 'little')


def _texts(body: bytes, start: int, count: int) -> list[str]:
    texts = []
    for _ in range(count):
        end = start + 4 + _number(body, start, 4)
        texts.append(body[start + 4 : end].decode(errors='replace'))
        start = end
    return texts
