"""Stamps that come from another clock than the robot's, and what to do about them."""

from typing import Any

from clrl_ros.robot.message_types import stamp_of
from clrl_ros.robot.sensing.sample import Sensor

LIVE_REMEDY = 'for a simulator set use_sim_time, on the bridge too; else synchronise the clocks'
BAG_REMEDY = 'for a simulator record /clock too'


def skew_of(message: Any, sensor: Sensor, now: float) -> float:
    """By how many seconds a message's stamp leads the clock, if too many to use it; else 0."""
    stamp = stamp_of(message) if sensor.stamp and not sensor.latched else None
    return stamp - now if stamp and abs(stamp - now) > sensor.timeout else 0.0


def skew_text(skew: float, remedy: str) -> str:
    """Describe a topic's skew, with the remedies."""
    side = 'behind' if skew < 0 else 'ahead of'
    return (
        f'its stamps are {abs(skew):.3g} s {side} the clock; {remedy}, '
        'or set `stamp: false` for it under sensors'
    )
