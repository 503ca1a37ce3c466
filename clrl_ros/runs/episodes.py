"""Adding steps up to episodes."""

from typing import NamedTuple

from clrl_ros.protocol.logged_step import EXPLORING, FROZEN, OTHER, TEACHER, TRIAL

EPISODE_COLUMNS = 'step', 'episode', 'steps', 'return', 'end', 'result', 'chooser', 'takeovers'


class PlayedEpisode(NamedTuple):
    """An episode that ended at `step`, with the return `total`."""

    step: int
    steps: int
    total: float
    result: str | None = None
    chooser: str = EXPLORING
    takeovers: int = 0
    """How often a teacher's step followed one that was not a teacher's."""

    @property
    def own_result(self) -> str | None:
        """The result, unless a teacher had to take over on the way."""
        return None if self.takeovers else self.result


class EpisodeSum:
    """The episode under way."""

    def __init__(self) -> None:
        self.drop()

    def drop(self) -> None:
        """Start again."""
        self.steps, self._total = 0, 0.0
        self._choosers: set[str] = set()
        self._first = self._latest = TEACHER
        self.takeovers = 0

    def add(self, reward: float, chooser: str) -> None:
        """Count a step."""
        self._first = self._first if self.steps else chooser
        self.takeovers += chooser == TEACHER and self._latest != TEACHER
        self._latest = chooser
        self.steps += 1
        self._total += reward
        self._choosers.add(chooser)

    def finish(self, step: int, result: str | None = None) -> PlayedEpisode:
        """End the episode. It is a teacher's if a teacher began it.

        It is the frozen policy's only if every step was, but for takeovers.
        """
        own = (c for c in (OTHER, EXPLORING, TRIAL, FROZEN) if c in self._choosers)
        chooser = TEACHER if self._first == TEACHER else next(own)
        episode = PlayedEpisode(
            step, self.steps, float(self._total), result, chooser, self.takeovers
        )
        self.drop()
        return episode
