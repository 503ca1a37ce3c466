"""Pairing observations into transitions, for live topics and for bags."""

from clrl_ros.learning.observation import Observation
from clrl_ros.learning.transition import Transition

REMEMBERED_RUNS = 64


class Pairing:
    """Messages may be lost, repeated or late: none is miscredited, and none counts twice."""

    def __init__(self) -> None:
        self._latest: dict[str, Observation] = {}

    def is_new(self, observation: Observation) -> bool:
        """Whether it is later than all that came before in its run."""
        latest = self._latest.get(observation.run)
        return latest is None or observation.step > latest.step

    def add(self, observation: Observation) -> Transition | None:
        """Take any observation, and return the transition that it completes, if there is one."""
        if not self.is_new(observation):
            return None
        run, step, features, applied, reward, terminated, truncated, legal = observation
        before = self._latest.pop(run, None)
        self._latest[run] = observation
        if len(self._latest) > REMEMBERED_RUNS:
            del self._latest[next(iter(self._latest))]
        if before is None or before.ended or step != before.step + 1 or applied is None:
            return None
        return Transition(before.features, applied, reward, features, terminated, truncated, legal)
