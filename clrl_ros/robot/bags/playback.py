"""Play a recording back: its messages, on its clock, with its transforms kept up to date."""

from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from clrl_ros.robot.bags.bag import Bag
from clrl_ros.robot.message_types import seconds_in
from clrl_ros.robot.sensing.frames import MOVING_TOPICS, STATIC_TOPICS, Frames

CLOCK, TRANSFORMS = '/clock', '/tf'
_LOOK_AHEAD = 5.0  # s of /tf in which every moving frame is taken to appear


class Played(NamedTuple):
    """A message, with the robot's clock and the recorder's, in seconds."""

    topic: str
    message: Any
    now: float
    time: float


def play(bag: Bag, topics: Collection[str], frames: Frames | None) -> Iterator[Played]:
    """These topics, the `CLOCK`, and with `frames` all transforms as `TRANSFORMS`.

    A frame's first transform also serves the messages before it, and so does the first clock.
    """
    static, moving = set[str](), set[str]()
    if frames:
        static, moving = ({*map(bag.resolve, names)} for names in (STATIC_TOPICS, MOVING_TOPICS))
        later = bag.messages(moving)
        early = [first] if (first := next(later, None)) else []
        early += takewhile(lambda record: record[2] < early[0][2] + _LOOK_AHEAD, later)
        for topic, message, _ in reversed([*bag.messages(static), *early]):
            frames.add(message, topic in static)
    clock = next((seconds_in(message.clock) for _, message, _ in bag.messages([CLOCK])), None)
    for topic, message, time in bag.messages({*topics, *static, *moving, CLOCK}):
        if topic == CLOCK:
            clock = seconds_in(message.clock)
        elif frames and (topic in static or topic in moving):
            frames.add(message, topic in static)
            topic = topic if topic in topics else TRANSFORMS
        yield Played(topic, message, time if clock is None else clock, time)
