"""Keeping the checkpoint of a running learner up to date."""

import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO

from clrl_ros.learning.checkpoint import Checkpoint, CheckpointError, claim
from clrl_ros.learning.learner import Learner


class Keeper:
    """Writes snapshots on a thread of its own. Any number of learners may read; one may write.

    After a save fails, `problem` says why until one succeeds.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.problem = path, ''
        self.saved_steps: int | None = None
        self._lock: IO[str] | None = None
        self._found = self._version()
        self._writer = ThreadPoolExecutor(1, 'checkpoint')
        self._saving: Future[None] | None = None

    @property
    def busy(self) -> bool:
        """Whether a save is under way."""
        return self._saving is not None and not self._saving.done()

    def claim(self) -> None:
        """Become the writer, unless that would overwrite what another learner has saved."""
        if self._lock is not None:
            return
        lock = claim(self.path)
        if self._version() != self._found:
            lock.close()
            raise CheckpointError(f'another learner has saved {self.path}; restart to load it')
        self._lock = lock

    def save(self, learner: Learner) -> Future[None]:
        """Copy the learner now, and write it soon. The future holds any `CheckpointError`."""
        self.claim()
        self._saving = self._writer.submit(self._write, learner.snapshot())
        return self._saving

    def close(self, learner: Learner | None) -> None:
        """Save what is unsaved. If that fails, save it elsewhere and raise an error to say so."""
        self._writer.shutdown()
        try:
            if learner is not None and self._lock and learner.steps != self.saved_steps:
                self._write_or_rescue(learner.snapshot())
        finally:
            if self._lock is not None:
                self._lock.close()

    def _write(self, snapshot: Checkpoint) -> None:
        try:
            snapshot.write(self.path)
        except CheckpointError as error:
            self.problem = str(error)
            raise
        self.saved_steps, self.problem = snapshot.header['steps'], ''

    def _write_or_rescue(self, snapshot: Checkpoint) -> None:
        try:
            self._write(snapshot)
        except CheckpointError as error:
            rescue = Path(tempfile.mkdtemp(prefix='clrl_ros_')) / self.path.name
            snapshot.write(rescue)
            raise CheckpointError(f'{error}; saved to {rescue} instead') from error

    def _version(self) -> tuple[int, int] | None:
        if not self.path.exists():
            return None
        found = self.path.stat()
        return found.st_ino, found.st_mtime_ns
