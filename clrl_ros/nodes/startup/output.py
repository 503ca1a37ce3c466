"""Standard output and error that never block, for a process that must be able to stop a robot.

A terminal blocks after Ctrl-S, and so does a pipe that nobody reads. ROS logs from C, with
Python's lock held, so a thread alone would not help. The process writes to a pipe that drops
what does not fit, and a thread passes that on.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread

_LAST_WORDS = 0.5  # s for which the end of the process waits for its output
_originals: dict[int, int] = {}


def original(descriptor: int) -> int:
    """Where standard output (1) or error (2) really goes, for a child that may outlive us."""
    return _originals.get(descriptor, descriptor)


@contextmanager
def never_blocking(descriptor: int) -> Iterator[None]:
    """Within the block, a write to this descriptor returns at once."""
    target = _originals[descriptor] = os.dup(descriptor)
    source, sink = os.pipe()
    os.set_blocking(sink, False)
    os.dup2(sink, descriptor)
    os.close(sink)
    carrier = Thread(target=_carry, args=(source, os.dup(target)), daemon=True)
    carrier.start()
    try:
        yield
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        os.dup2(_originals.pop(descriptor), descriptor)
        os.close(target)
        carrier.join(_LAST_WORDS)


def _carry(source: int, target: int) -> None:
    while data := os.read(source, 4096):
        with suppress(OSError):  # The terminal may be gone.
            while data:
                data = data[os.write(target, data) :]
    os.close(source)
    os.close(target)
