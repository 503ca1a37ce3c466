"""Read a recording's messages while its transforms keep a `Frames` up to date."""

from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import Any

from clrl_ros.robot.bags.bag import Bag
from clrl_ros.robot.sensing.frames import MOVING_TOPICS, STATIC_TOPICS, Frames

_LOOK_AHEAD = 5.0  # s of /tf in which every moving frame is taken to appear


def placed_messages(
    bag: Bag, topics: Collection[str], frames: Frames | None
) -> Iterator[tuple[str, Any, float]]:
    """As `Bag.messages`. A frame's first transform also serves the messages before it."""
    if frames is None:
        yield from bag.messages(topics)
        return
    static, moving = (_distinct(bag, names) for names in (STATIC_TOPICS, MOVING_TOPICS))
    later = bag.messages(moving)
    early = [first] if (first := next(later, None)) else []
    early += takewhile(lambda record: record[2] < early[0][2] + _LOOK_AHEAD, later)
    for topic, message, _ in reversed([*bag.messages(static), *early]):
        frames.add(message, topic in static)
    for topic, message, time in bag.messages({*topics, *static, *moving}):
        if topic in static or topic in moving:
            frames.add(message, topic in static)
        if topic in topics:
            yield topic, message, time


def _distinct(bag: Bag, topics: Collection[str]) -> set[str]:
    return {bag.resolve(topic) for topic in topics}
