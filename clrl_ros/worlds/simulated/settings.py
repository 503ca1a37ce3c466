"""The settings that simulated robots and their tasks share."""

from dataclasses import dataclass

from clrl_ros.settings import Settings, setting

DELAY = 'Seconds before a command reaches the motors.'


@dataclass(frozen=True)
class NoiseSettings(Settings):
    """How exact the sensors and the motors are."""

    noise: float = setting(
        1.0, 'The noise of sensors and motors, as a multiple of the usual.', 0, 10
    )


@dataclass(frozen=True)
class RobotFileSettings(Settings):
    """What a task has besides the settings of its simulator."""

    robot: str = setting('', "A robot file to use in place of the task's.")
