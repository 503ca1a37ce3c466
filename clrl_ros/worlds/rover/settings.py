"""The rover's settings."""

from dataclasses import dataclass

from clrl_ros.settings import setting
from clrl_ros.worlds.simulated.settings import DELAY, NoiseSettings, RobotFileSettings


@dataclass(frozen=True)
class RoverSettings(NoiseSettings):
    """Those of the simulator."""

    delay: float = setting(0.12, DELAY, 0, 2)


@dataclass(frozen=True)
class RoverTaskSettings(RobotFileSettings, RoverSettings):
    """Those of a task."""
