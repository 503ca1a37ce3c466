"""The bridge of `clrl run`: its process, its state, and keys that stop it and let it go on."""

import os
import select
import termios
import tty
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from std_srvs.srv import Trigger

from clrl_ros.errors import InputError
from clrl_ros.nodes.startup.child import Child
from clrl_ros.nodes.startup.process import NodeWithCleanup, Process, request_exit, steady_timer

_RESUME = b'r'
_KEYS = 'space, or any key but r: emergency stop; r: resume'
_POLL = 0.05
_CHECK_PERIOD = 0.1


class RemoteControl(NodeWithCleanup):
    """The bridge has its own process, and the keys a thread, so a busy learner delays no stop."""

    def __init__(
        self, process: Process, parameters: Mapping[str, Any], rules: Sequence[str] = ()
    ) -> None:
        super().__init__('clrl_run', context=process.context)
        self._bridge = self.resolve_topic_name('robot_bridge')
        self._state, self._ended = 'starting the bridge', Event()
        self.create_subscription(DiagnosticArray, '/diagnostics', self._follow, 10)
        self._stop = self.create_client(Trigger, 'robot_bridge/emergency_stop')
        self._resume = self.create_client(Trigger, 'robot_bridge/resume')
        self._child = Child('robot_bridge', parameters, [*rules, *process.arguments])
        self.cleanup.callback(self._child.end)
        steady_timer(self, _CHECK_PERIOD, self._follow_child)
        self._has_keys = _owns_terminal()
        if self._has_keys:
            self.cleanup.enter_context(_reading_keys(self._press, self._ended))

    def render(self) -> str:
        """The bridge's state, and the keys."""
        return f'{self._state}\n{_KEYS}' if self._has_keys else self._state

    def _follow_child(self) -> None:
        if (code := self._child.poll()) is not None:
            request_exit(InputError(f'the bridge ended with code {code}') if code else None)

    def _follow(self, report: DiagnosticArray) -> None:
        for status in report.status:
            if status.name == self._bridge:
                self._state = status.message

    def _press(self, keys: bytes) -> None:
        if not keys.strip(_RESUME):
            self._resume.call_async(Trigger.Request())
            return
        while not (self._stop.service_is_ready() or self._ended.wait(0.005)):
            pass
        self._stop.call_async(Trigger.Request())


def _owns_terminal() -> bool:
    """A job in the background would be suspended for reading the terminal."""
    with suppress(OSError):
        return os.tcgetpgrp(0) == os.getpgrp()
    return os.isatty(0)


@contextmanager
def _reading_keys(press: Callable[[bytes], None], ended: Event) -> Iterator[None]:
    def read() -> None:
        with suppress(OSError):  # The terminal may close.
            while not ended.is_set():
                if select.select([0], [], [], _POLL)[0]:
                    if not (keys := os.read(0, 64)):
                        return
                    press(keys)

    before = termios.tcgetattr(0)
    tty.setcbreak(0, termios.TCSANOW)
    mode = termios.tcgetattr(0)
    mode[tty.IFLAG] &= ~termios.IXON  # Ctrl-S stops the robot, and not the output.
    termios.tcsetattr(0, termios.TCSANOW, mode)
    reader = Thread(target=read, daemon=True)
    reader.start()
    try:
        yield
    finally:
        ended.set()
        reader.join()
        with suppress(termios.error):
            termios.tcsetattr(0, termios.TCSANOW, before)
