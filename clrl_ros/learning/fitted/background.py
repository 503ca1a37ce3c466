"""Refits in a process of their own, so that they hold neither the caller nor its GIL."""

import os
import signal
import time
from concurrent.futures import BrokenExecutor, Future
from threading import Thread

from joblib.externals.loky import ProcessPoolExecutor

from clrl_ros.learning.fitted.refit import RefitJob, RefitResult, refit


def _prepare_worker(parent: int) -> None:
    """Give way to the robot's processes, leave Ctrl-C to the parent, and end when that does."""

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(10)
    Thread(target=end_with_parent, daemon=True).start()


class Background:
    """A worker that has died is replaced for the next job."""

    def __init__(self) -> None:
        self._start()

    def submit(self, job: RefitJob) -> Future[RefitResult]:
        """Start a refit."""
        try:
            future: Future[RefitResult] = self._executor.submit(refit, job)
        except BrokenExecutor:
            self._start()
            future = self._executor.submit(refit, job)
        return future

    def close(self) -> None:
        """End the worker, and any refit under way."""
        self._executor.shutdown(kill_workers=True)

    def _start(self) -> None:
        self._executor = ProcessPoolExecutor(
            1,
            initializer=_prepare_worker,
            initargs=[os.getpid()],
            env={'OPENBLAS_NUM_THREADS': '1'},
        )
        self._executor.submit(int)  # The worker starts now, and not in the middle of an answer.
