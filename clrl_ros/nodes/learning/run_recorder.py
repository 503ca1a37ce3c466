"""The learner node's run folder. A folder that cannot be written does not stop the robot."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from clrl_ros.learning.learner import Learner
from clrl_ros.nodes.startup.settings import LearnerNodeSettings
from clrl_ros.protocol.transition import Transition
from clrl_ros.runs.run_folder import RunFolder


class RunRecorder:
    """Set `task_settings` before a schema comes. `on_transition` serves a live view."""

    def __init__(self, settings: LearnerNodeSettings, complain: Callable[[str], None]) -> None:
        self.task_settings: dict[str, Any] = {}
        self.on_transition: Callable[[Transition], object] = lambda transition: None
        self._settings, self._complain = settings, complain
        self._folder: RunFolder | None = None

    def start(self, learner: Learner) -> None:
        """Open the folder, or go on in it."""
        own = self._settings
        place = Path(own.run_folder), learner, own.task, self.task_settings, Path(own.checkpoint)
        self._folder = self._attempt(RunFolder, *place)

    def add(self, transition: Transition) -> None:
        """Record a step, whether or not it was learned from."""
        self.on_transition(transition)
        if self._folder:
            self._attempt(self._folder.add, transition)

    def drop_episode(self) -> None:
        """Forget the episode in progress."""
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
