"""Adding steps up to episodes."""

from typing import NamedTuple

from clrl_ros.protocol.logged_step import EXPLORING, FROZEN, OTHER, TRIAL

EPISODE_COLUMNS = 'step', 'episode', 'steps', 'return', 'end', 'result', 'chooser'


class PlayedEpisode(NamedTuple):
    """An episode that ended at `step`, with the return `total`."""

    step: int
    steps: int
    total: float
    result: str | None = None
    chooser: str = EXPLORING


class EpisodeSum:
    """The episode under way."""

    def __init__(self) -> None:
        self.drop()

    def drop(self) -> None:
        """Start again."""
        self.steps, self._total = 0, 0.0
        self._choosers: set[str] = set()

    def add(self, reward: float, chooser: str) -> None:
        """Count a step."""
        self.steps += 1
        self._total += reward
        self._choosers.add(chooser)

    def finish(self, step: int, result: str | None = None) -> PlayedEpisode:
        """End the episode. It is the frozen policy's only if every one of its steps was."""
        chooser = next(c for c in (OTHER, EXPLORING, TRIAL, FROZEN) if c in self._choosers)
        episode = PlayedEpisode(step, self.steps, float(self._total), result, chooser)
        self.drop()
        return episode
