"""A robot file under `clrl run`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from clrl_ros.experiments.tasks import Task
from clrl_ros.nodes.robot_bridge import RobotBridge, StartSettings
from clrl_ros.nodes.scenes.scene import Scene
from clrl_ros.nodes.startup.parameters import overrides
from clrl_ros.nodes.startup.process import Process
from clrl_ros.settings import Settings


class RobotScene(Scene):
    """The bridge alone: the robot is out on the network."""

    simulation = False
    steps = 0
    evaluation_episodes = 0
    pace_type = StartSettings

    def __init__(self, path: Path) -> None:
        super().__init__(Task(path.stem))
        self._path = path

    @property
    def settings_type(self) -> type[Settings]:
        """None: the file holds them."""
        return Settings

    def start(self, process: Process, seed: int, pace: Mapping[str, Any]) -> None:
        """Add the bridge to the process."""
        self._bridge = RobotBridge(parameter_overrides=overrides(robot=str(self._path), **pace))
        process.add(self._bridge)

    def render(self) -> str:
        """Say what the bridge is doing."""
        return self._bridge.state()[1]
