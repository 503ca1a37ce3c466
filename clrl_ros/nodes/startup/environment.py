"""What nodes and launch files agree on before ROS starts."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

REFUSED = 2
"""The exit code of a node that was given bad input, which a restart would not cure."""

DISCOVERY_RANGE = 'ROS_AUTOMATIC_DISCOVERY_RANGE'


def simulation_range() -> str:
    """The discovery range that keeps a simulation from real robots, unless the user chose one."""
    chosen = os.environ.get(DISCOVERY_RANGE)
    # Sourcing ROS sets SUBNET, so there that value is nobody's choice.
    if not chosen or (chosen == 'SUBNET' and 'ROS_DISTRO' in os.environ):
        return 'LOCALHOST'
    return chosen


@contextmanager
def discovery_range(chosen: str | None) -> Iterator[None]:
    """Give this range, if any, to the contexts and the processes that are started in the block."""
    before = os.environ.get(DISCOVERY_RANGE)
    os.environ.update({DISCOVERY_RANGE: chosen} if chosen else {})
    try:
        yield
    finally:
        os.environ.pop(DISCOVERY_RANGE, None)
        os.environ.update({} if before is None else {DISCOVERY_RANGE: before})


def parameter_rules(values: Mapping[str, Any]) -> list[str]:
    """The words after `--ros-args` that give a node these parameters."""
    rules = (f'{name}:={json.dumps(value, ensure_ascii=False)}' for name, value in values.items())
    return [word for rule in rules for word in ('-p', rule)]


def remapping_rules(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """The words after `--ros-args` that replace each first name by the second."""
    return [word for pair in pairs for word in ('-r', ':='.join(pair))]
