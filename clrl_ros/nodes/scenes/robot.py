"""A robot file under `clrl run`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from clrl_ros.experiments.tasks import Task
from clrl_ros.nodes.scenes.remote_control import RemoteControl
from clrl_ros.nodes.scenes.scene import Scene
from clrl_ros.nodes.startup.process import Process
from clrl_ros.nodes.startup.settings import StartSettings
from clrl_ros.robot.file.robot_file import Robot, load_robot
from clrl_ros.robot.message_types import installed_fields
from clrl_ros.settings import Settings


class RobotScene(Scene):
    """The bridge, in a process that the learner cannot hold up. The robot is on the network."""

    simulation = False
    steps = 0
    evaluation_episodes = 0
    pace_type = StartSettings

    def __init__(self, path: Path) -> None:
        super().__init__(Task(path.stem))
        # A mistake is refused before anything starts.
        self._path, self._robot = path, load_robot(path, installed_fields)

    @property
    def robot(self) -> Robot:
        """The user's file."""
        return self._robot

    @property
    def settings_type(self) -> type[Settings]:
        """None: the file holds them."""
        return Settings

    def start(self, process: Process, seed: int, pace: Mapping[str, Any]) -> None:
        """Start the bridge, and add the node that talks to it."""
        parameters = {'robot': str(self._path), 'use_baseline': not self.is_frozen, **pace}
        self._control = RemoteControl(process, parameters)
        process.add(self._control)

    def render(self) -> str:
        """Nothing: the robot is there to be seen."""
        return ''

    def status(self) -> str:
        """Say what the bridge is doing."""
        return self._control.render()
