"""What bridges and watchdogs tell each other, and what each concludes. Times are in seconds."""

import json
from collections.abc import Collection
from typing import NamedTuple

HEARTBEAT_TOPIC = '/clrl_heartbeat'
BEAT_PERIOD = 0.05
DEAD_AFTER = 0.35
"""Silence after which a watchdog stops the robot."""
ABSENT_AFTER = 1.0
"""Silence after which a bridge no longer counts on a watchdog, or gives way to a bridge."""


class Beat(NamedTuple):
    """One message. Topics have their full names."""

    sender: str
    """The node's process id, a dash, and text that is new each time it starts."""
    node: str
    topics: tuple[str, ...] = ()
    """The topics that a bridge must have to itself."""
    guards: tuple[str, ...] = ()
    """The bridges whose robot a watchdog is ready to stop."""

    def text(self) -> str:
        """As JSON."""
        return json.dumps(self._asdict())


def parse_beat(text: str) -> Beat | None:
    """None if the text is no heartbeat."""
    try:
        data = json.loads(text)
        lists = (tuple(map(str, data[key])) for key in ('topics', 'guards'))
        return Beat(str(data['sender']), str(data['node']), *lists)
    except (KeyError, RecursionError, TypeError, ValueError):
        return None


class Roster:
    """The latest beat of each sender, until that has been silent for `patience`."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._latest: dict[str, tuple[Beat, float]] = {}

    def hear(self, beat: Beat, now: float) -> None:
        """Take in a beat."""
        self._latest[beat.sender] = beat, now

    def expire(self, now: float) -> list[Beat]:
        """Forget those that have fallen silent, and return their last beats."""
        silent = [beat for beat, at in self._latest.values() if now - at > self._patience]
        for beat in silent:
            del self._latest[beat.sender]
        return silent

    def using(self, topics: Collection[str]) -> list[Beat]:
        """The bridges that use any of these topics."""
        return [
            beat for beat, _ in self._latest.values() if not set(beat.topics).isdisjoint(topics)
        ]

    def is_guarded(self, bridge: str, process: int) -> bool:
        """Whether the watchdog of this process id is ready to stop this bridge's robot."""
        beats = (beat for beat, _ in self._latest.values())
        return any(bridge in b.guards and b.sender.startswith(f'{process}-') for b in beats)
