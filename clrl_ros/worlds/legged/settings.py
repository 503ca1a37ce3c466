"""The settings of legged robots, which can be read with no MuJoCo installed."""

from dataclasses import dataclass

from clrl_ros.settings import Settings, setting
from clrl_ros.worlds.legged.anatomy import LEGS
from clrl_ros.worlds.simulated.settings import DELAY, NoiseSettings, RobotFileSettings

TRAJECTORY_TOPIC = 'joint_trajectory_controller/joint_trajectory'
"""Where a robot from a URDF takes its commands."""


@dataclass(frozen=True)
class HexapodSettings(Settings):
    """The state of the hexapod."""

    disabled_leg: str = setting('none', 'A leg with no power.', choices=('none', *LEGS))


@dataclass(frozen=True)
class HexapodTaskSettings(RobotFileSettings, HexapodSettings):
    """Those of the hexapod's tasks."""


@dataclass(frozen=True)
class UrdfSettings(NoiseSettings):
    """A robot from a URDF, with a position servo at each joint."""

    urdf: str = setting('', "The robot's URDF; by default the Unitree Go2's.")
    stance: str = setting(
        '', 'The angles at which it stands, as in `*_thigh=0.8 *_calf=-1.6`. Others are 0.'
    )
    stiffness: float = setting(100.0, 'Of each servo, in N m/rad.', 1e-3, 1e5)
    damping: float = setting(1.5, 'Of each servo, in N m s/rad.', 0, 1e4)
    delay: float = setting(0.04, DELAY, 0, 2)


@dataclass(frozen=True)
class UrdfTaskSettings(RobotFileSettings, UrdfSettings):
    """Those of the tasks of a robot from a URDF."""
