"""Scripted drivers for rover_goal that know only what its topics say."""

import numpy as np

from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.robot.sensing.detections import Detections
from clrl_ros.share import config_file

ROBOT_FILE = config_file('rover_goal.yaml')
ROBOT = load_robot(ROBOT_FILE)
SPIN = 0.0, 1.5


def careful(seen: dict[str, float]) -> tuple[float, float]:
    """The speed and the turn rate that head for the goal, and away from what is near."""
    front, left, right = (seen[f'{side}.range'] for side in ('front', 'left', 'right'))
    if front < min(0.5, seen['goal.distance']) or min(left, right) < 0.3:
        return 0.2, 1.0 if left > right else -1.0
    return 0.2, float(np.clip(2.5 * seen['goal.bearing'], -1, 1))


def askew(seen: dict[str, float]) -> tuple[float, float]:
    """Keeps the goal far to its left, so that it spirals in, and often runs out of time."""
    return 0.2, float(np.clip(2.5 * (seen['goal.bearing'] - 1.215), -1, 1).round())


class Driver:
    """Decides at each scan. A share `noise` of its turn rates is random, and its hand may shake."""

    def __init__(self, steer, seed: int, noise: float = 0.0, shake: float = 0.0) -> None:
        self._steer, self._noise, self._rng = steer, noise, np.random.default_rng(seed)
        self._shake = shake
        self._detections = Detections(ROBOT)
        self._stick = 0.0, 0.0

    def hear(self, topic: str, message, now: float) -> None:
        """Take a sensor's message."""
        detections = self._detections
        detections.update(topic, message, now, now)
        seen = {name: detections.reading(name) for name in ROBOT.schema.readings}
        if topic != 'scan' or None in seen.values():
            return
        if detections.is_on('blocked') or detections.is_on('grazing'):
            self._stick = SPIN
        elif self._rng.random() < self._noise:
            self._stick = 0.2, self._rng.uniform(-1.2, 1.2)
        else:
            self._stick = self._steer(seen)

    def command(self) -> dict:
        """A TwistStamped, as plain data."""
        speed, turn = self._stick + self._shake * self._rng.normal(0, [0.2, 1.5])
        return {'twist': {'linear': {'x': speed}, 'angular': {'z': turn}}}

    def restart(self) -> None:
        """Forget the readings, after a reset."""
        self._detections, self._stick = Detections(ROBOT), (0.0, 0.0)

    def has_ended(self) -> str | None:
        """The result of the episode, if it is over."""
        return ROBOT.episode.result(list(filter(self._detections.is_on, ROBOT.episode.end)))
