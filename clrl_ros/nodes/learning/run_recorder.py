"""The learner node's run folder and score. A folder that cannot be written stops no robot."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from clrl_ros.learning.learner import Learner
from clrl_ros.nodes.startup.settings import LearnerNodeSettings
from clrl_ros.protocol.logged_step import LoggedStep
from clrl_ros.protocol.transition import Outcome
from clrl_ros.runs.run_folder import RunFolder
from clrl_ros.runs.scoreboard import Scoreboard


class RunRecorder:
    """Set `task_settings` and `guards` before a schema comes. `on_step` serves a live view."""

    def __init__(self, settings: LearnerNodeSettings, complain: Callable[[str], None]) -> None:
        self.task_settings: dict[str, Any] = {}
        self.guards: dict[str, list[str]] = {}
        self.on_step: Callable[[LoggedStep], object] = lambda step: None
        self.scoreboard = Scoreboard()
        self._settings, self._complain = settings, complain
        self._folder: RunFolder | None = None

    def start(self, learner: Learner) -> None:
        """Open the folder, or go on in it."""
        own = self._settings
        place = Path(own.run_folder), learner, own.task, self.task_settings, Path(own.checkpoint)
        self._folder = self._attempt(RunFolder, *place, self.guards)
        self.scoreboard.step = learner.steps

    def add(self, step: LoggedStep) -> None:
        """Record a step, whether or not it was learned from."""
        self.scoreboard.add(step)
        self.on_step(step)
        if self._folder:
            self._attempt(self._folder.add, step)

    def end_episode(self, outcome: Outcome) -> None:
        """Record an ending that no step led to, such as one during an emergency stop."""
        self.scoreboard.end_episode(outcome.result)
        if self._folder:
            self._folder.end_episode(outcome.terminated, outcome.result)

    def drop_episode(self) -> None:
        """Forget the episode in progress."""
        self.scoreboard.drop_episode()
        if self._folder:
            self._folder.drop_episode()

    def close(self) -> None:
        """Write what is left."""
        if self._folder:
            self._attempt(self._folder.close)

    def _attempt(self, write: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return write(*arguments)
        except OSError as error:
            self._complain(
                f'cannot record the run in {self._settings.run_folder}: {error.strerror}'
            )
            return None
