"""The hexapod's settings, which can be read with no MuJoCo installed."""

from dataclasses import dataclass

from clrl_ros.settings import Settings, setting
from clrl_ros.worlds.legged.anatomy import LEGS


@dataclass(frozen=True)
class HexapodSettings(Settings):
    """The state of the robot."""

    disabled_leg: str = setting('none', 'A leg with no power.', choices=('none', *LEGS))
