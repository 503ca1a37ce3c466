"""Refits in a process of their own, so that they hold neither the caller nor its GIL."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

_WORKER = 'clrl_ros.learning.fitted.worker'


class Background:
    """Runs one job at a time. A worker that has died is replaced for the next job."""

    def __init__(self) -> None:
        self._messenger = ThreadPoolExecutor(1, 'refit')
        self._process = self._start()

    def submit(self, job: Any) -> Future[Any]:
        """Start a refit."""
        return self._messenger.submit(self._exchange, job)

    def close(self) -> None:
        """End the worker, and any refit under way."""
        self._messenger.shutdown(wait=False, cancel_futures=True)
        self._process.kill()
        self._messenger.shutdown()
        self._stop()

    def _start(self) -> subprocess.Popen[bytes]:
        paths = os.pathsep.join(sys.path)
        environment = {**os.environ, 'PYTHONPATH': paths, 'OPENBLAS_NUM_THREADS': '1'}
        command, pipe = [sys.executable, '-m', _WORKER], subprocess.PIPE
        return subprocess.Popen(command, 0, stdin=pipe, stdout=pipe, env=environment)

    def _stop(self) -> None:
        with self._process:
            self._process.kill()

    def _exchange(self, job: Any) -> Any:
        if self._process.poll() is not None:
            self._stop()
            self._process = self._start()
        assert self._process.stdin and self._process.stdout
        # The pipes join two processes of ours; no file is ever unpickled.
        with (
            open(self._process.stdin.fileno(), 'wb', closefd=False) as jobs,
            open(self._process.stdout.fileno(), 'rb', closefd=False) as results,
        ):
            pickle.dump(job, jobs, protocol=5)
            jobs.flush()
            result = pickle.load(results)
        if isinstance(result, Exception):
            raise result
        return result
