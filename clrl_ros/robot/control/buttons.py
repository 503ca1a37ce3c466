"""The emergency stop: any button latches it, and only `resume` lets the robot go on."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

# A button counts as repeating once it has said that it is up again and again, for some time.
_REPEATS, _REPEATED_FOR, _SLOWEST_REPEAT = 2, 1.0, 5.0
_LONGEST_TIMEOUT = 1.0  # s; a task with slow steps makes no button less urgent
_MISSED = 2.5  # of its intervals for which a repeating button may be silent


@dataclass
class _Button:
    publisher: bytes | None
    is_down: bool = False
    sent: int = -1
    heard_at: float = -math.inf
    unchanged_since: float = -math.inf
    repeats: int = 0
    interval: float = 0.0
    repeating: bool = False


class EmergencyStop:
    """Each publisher on the topic is a button. Times are seconds on the steady clock."""

    def __init__(self, topic: str, needs_button: bool, timeout: float) -> None:
        self._topic, self._needs_button = topic, needs_button
        self._timeout = min(timeout, _LONGEST_TIMEOUT)
        self._buttons: dict[bytes, _Button] = {}
        self._publishers: dict[bytes, str] = {}
        self._departed: set[bytes] = set()
        self.cause: str | None = None
        """What latched the stop; None while it is not latched."""

    def latch(self, cause: str) -> None:
        """Stop until `resume`."""
        self.cause = self.cause or cause

    def press(self) -> None:
        """Latch for a press, which need not wait until its sender is known."""
        self.latch(f'a button on {self._topic} was pressed')

    def hear(self, sender: bytes, is_down: bool, sent: int, now: float) -> None:
        """Take in a message. `sent` orders those of one sender, which may come twice or late."""
        if sender in self._departed:
            if is_down:
                self.press()
            return
        if sender not in self._buttons:
            self._buttons[sender] = _Button(self._publisher_of(sender))
        button = self._buttons[sender]
        if sent <= button.sent:
            return
        gap = now - button.heard_at
        if is_down == button.is_down and gap < _SLOWEST_REPEAT:
            button.repeats += 1
            button.interval = max(gap, 0.9 * button.interval)
            if button.repeats >= _REPEATS and now - button.unchanged_since >= _REPEATED_FOR:
                button.repeating |= not is_down
        else:
            button.repeats, button.unchanged_since = 0, now
        button.is_down, button.sent, button.heard_at = is_down, sent, now
        if is_down:
            self.press()

    def see(self, publishers: Mapping[bytes, str]) -> None:
        """Take in the topic's present publishers, each with the name of its node."""
        for gone in self._publishers.keys() - publishers.keys():
            self.latch(f'the button of {self._publishers[gone]} on {self._topic} is gone')
            self._departed.add(gone)
        self._departed -= publishers.keys()
        self._publishers = {key: publishers[key] for key in self._publishers if key in publishers}
        self._publishers.update(publishers)  # In the order in which they came.
        self._buttons = {s: b for s, b in self._buttons.items() if b.publisher in publishers}

    def reason(self, now: float) -> str | None:
        """Why the robot must stand, if it must."""
        if silent := self._silent(now):
            self.latch(silent)
        if self.cause:
            return f'emergency stop: {self.cause}; {self._obstacle(now) or "call resume to go on"}'
        return self._unheard()

    def resume(self, now: float) -> str | None:
        """Undo the latch, or say why not."""
        obstacle = self._obstacle(now)
        if obstacle is None:
            self.cause = None
        return obstacle

    def _publisher_of(self, sender: bytes) -> bytes | None:
        """Not every middleware gives a sender the identifier that it has in the graph."""
        if sender in self._publishers:
            return sender
        taken = {button.publisher for button in self._buttons.values()}
        return next((key for key in reversed(self._publishers) if key not in taken), None)

    def _obstacle(self, now: float) -> str | None:
        for button in self._buttons.values():
            if button.is_down:
                return f'{self._name(button)} is still down'
        return self._silent(now) or self._unheard()

    def _silent(self, now: float) -> str | None:
        for button in self._buttons.values():
            patience = max(self._timeout, _MISSED * button.interval)
            if button.repeating and now - button.heard_at > patience:
                return f'{self._name(button)} has fallen silent'
        return None

    def _unheard(self) -> str | None:
        if self._needs_button and not self._buttons:
            return f'no emergency stop button has been heard on {self._topic}'
        return None

    def _name(self, button: _Button) -> str:
        node = self._publishers.get(button.publisher or b'', 'a node')
        return f'the button of {node} on {self._topic}'
