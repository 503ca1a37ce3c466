"""The process that does background refits. It ends as soon as its parent does."""

import os
import pickle
import signal
import sys
from queue import SimpleQueue
from threading import Thread
from typing import Any


def _receive(jobs: SimpleQueue[Any]) -> None:
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def main() -> None:
    """Answer each job on standard input with its result, or with the error that it raised."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.nice(10)
    from clrl_ros.learning.fitted.refit import refit

    jobs: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_receive, args=(jobs,), daemon=True).start()
    while True:
        job = jobs.get()
        try:
            result: object = refit(job)
        except Exception as error:
            result = RuntimeError(repr(error))
        pickle.dump(result, sys.stdout.buffer, protocol=5)
        sys.stdout.buffer.flush()


if __name__ == '__main__':
    main()
