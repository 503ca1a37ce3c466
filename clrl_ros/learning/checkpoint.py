"""The checkpoint file: a NumPy archive of plain arrays and one JSON header, with no pickle."""

import fcntl
import glob
import json
import os
import shlex
import uuid
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from clrl_ros import limits
from clrl_ros.errors import InputError, quoted
from clrl_ros.protocol.schema import Schema

FORMAT = 2
Arrays = dict[str, NDArray[Any]]
PathLike = str | os.PathLike[str]


def to_json(data: object) -> NDArray[np.uint8]:
    """Plain data as an array of JSON text."""
    return np.frombuffer(json.dumps(data).encode(), np.uint8)


def from_json(array: NDArray[Any]) -> Any:
    """The reverse of `to_json`."""
    return json.loads(array.tobytes())


class CheckpointError(InputError):
    """A checkpoint cannot be read, written or used."""


@dataclass(frozen=True)
class Checkpoint:
    """A learner's whole state, detached from it, so that another thread may write it."""

    header: dict[str, Any]
    arrays: Arrays
    format: int = FORMAT

    def schema(self, path: PathLike) -> Schema:
        """The schema that it was made for. The path is for the error."""
        try:
            return Schema.from_data(self.header['schema'], self.header.get('definition'))
        except (LookupError, TypeError, ValueError) as error:
            raise CheckpointError(f'checkpoint {path} is damaged: {error}') from error

    def require(self, path: PathLike, schema: Schema, algorithm: str | None) -> None:
        """Refuse a checkpoint of other names or meanings or, if one is given, another algorithm."""
        saved_by, saved_for = self.header.get('algorithm'), self.schema(path)
        if algorithm and algorithm != saved_by:
            raise CheckpointError(f'checkpoint {path} holds {saved_by}, not {algorithm}')
        if conflict := saved_for.conflict(schema):
            raise CheckpointError(
                f'checkpoint {path} was made for another schema: this task {conflict}. To carry '
                f'its experience over, run `clrl migrate {shlex.quote(str(path))} TASK -o NEW`'
            )

    def write(self, path: PathLike) -> None:
        """Replace the file atomically: a crash or a full disk leaves the previous one whole."""
        path = Path(path).expanduser().resolve()
        header = to_json({'format': self.format, **self.header})
        contents: dict[str, Any] = {'header': header, **self.arrays}
        _check_size(path, sum(array.nbytes + 256 for array in contents.values()))
        partial = path.with_name(f'.{path.name}.{uuid.uuid4().hex}.partial')
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open('wb') as file:
                # `np.savez` before NumPy 2 leaves its archive open when the disk is full.
                with zipfile.ZipFile(file, 'w') as archive:
                    for name, array in contents.items():
                        with archive.open(f'{name}.npy', 'w', force_zip64=True) as member:
                            np.save(member, array, allow_pickle=False)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        except OSError as error:
            raise CheckpointError(f'cannot save checkpoint {path}: {error.strerror}') from error
        finally:
            if partial.exists():
                partial.unlink()

    @classmethod
    def read(cls, path: PathLike) -> 'Checkpoint':
        """Read a file, refusing one that is damaged, too large or of a newer format."""
        path = Path(path).expanduser()
        try:
            with zipfile.ZipFile(path) as archive:
                _check_size(path, sum(member.file_size for member in archive.infolist()))
            with np.load(path, allow_pickle=False) as archive:
                arrays = dict(archive)
            header = from_json(arrays.pop('header'))
            version = header.pop('format')
        except CheckpointError:
            raise
        except OSError as error:
            raise CheckpointError(f'cannot read checkpoint {path}: {error.strerror}') from error
        except Exception as error:  # Damaged archives raise many kinds, from several libraries.
            raise CheckpointError(f'{path} is damaged or not a checkpoint: {error}') from error
        if version not in range(1, FORMAT + 1):
            raise CheckpointError(
                f'checkpoint {path} has format {quoted(version)}, and this version reads '
                f'formats up to {FORMAT}; upgrade clrl_ros'
            )
        return cls(header, arrays, version)


def _check_size(path: Path, size: int) -> None:
    if size > limits.CHECKPOINT_BYTES:
        raise CheckpointError(
            f'checkpoint {path} holds {size:,} bytes, past the limit of {limits.CHECKPOINT_BYTES:,}'
        )


def claim(path: PathLike) -> IO[str]:
    """Become the only writer of a checkpoint, until the result is closed or the process ends."""
    path = Path(path).expanduser().resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = path.with_name(f'.{path.name}.lock').open('a')
    except OSError as error:
        raise CheckpointError(f'cannot save checkpoint {path}: {error.strerror}') from error
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise CheckpointError(f'checkpoint {path} is in use by another learner') from None
    for leftover in path.parent.glob(f'.{glob.escape(path.name)}.{"?" * 32}.partial'):
        leftover.unlink()
    return lock
