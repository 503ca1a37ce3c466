"""One of our nodes in a process of its own, which ends when its parent does, however that ends."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from threading import Thread
from typing import Any

from clrl_ros.nodes.startup.environment import parameter_rules
from clrl_ros.nodes.startup.output import original

_IS_CHILD = 'CLRL_ENDS_WITH_INPUT'
_PATIENCE = 5.0


class Child(subprocess.Popen[bytes]):
    """One that is `detached` gets none of the signals of the parent's terminal, such as Ctrl-Z."""

    def __init__(
        self,
        executable: str,
        parameters: Mapping[str, Any],
        arguments: Sequence[str],
        detached: bool = False,
    ) -> None:
        module = f'clrl_ros.nodes.{executable}'
        super().__init__(
            [sys.executable, '-m', module, '--ros-args', *parameter_rules(parameters), *arguments],
            stdin=subprocess.PIPE,
            stdout=original(1),
            stderr=original(2),
            env={**os.environ, _IS_CHILD: '1', 'PYTHONPATH': os.pathsep.join(sys.path)},
            start_new_session=detached,
        )

    def end(self) -> None:
        """Have it do its last work and end, and wait for that."""
        assert self.stdin
        self.stdin.close()
        self.send_signal(signal.SIGCONT)
        try:
            self.wait(_PATIENCE)
        except subprocess.TimeoutExpired:
            self.kill()
            self.wait()


def when_parent_ends(callback: Callable[[], None]) -> None:
    """In a `Child`, call back from another thread once the parent has closed its end, or died."""

    def wait() -> None:
        while os.read(0, 1):
            pass
        callback()

    if os.environ.pop(_IS_CHILD, None):
        Thread(target=wait, daemon=True).start()
