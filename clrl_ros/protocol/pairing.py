"""Pairing observations into transitions, for live topics and for bags."""

from clrl_ros.protocol.observation import Observation
from clrl_ros.protocol.transition import Transition

REMEMBERED_RUNS = 64


class Pairing:
    """Messages may be lost, repeated or late: none is miscredited, and none counts twice."""

    def __init__(self) -> None:
        self._latest: dict[str, Observation] = {}

    def lead(self, observation: Observation) -> int:
        """How far it is past the latest of its run: 1 in order, 0 if repeated, less if late."""
        latest = self._latest.get(observation.run)
        return 1 if latest is None else observation.step - latest.step

    def add(self, observation: Observation) -> Transition | None:
        """Take any observation, and return the transition that it completes, if there is one."""
        lead = self.lead(observation)
        if lead < 1:
            return None
        run, _, outcome, applied = observation
        before = self._latest.pop(run, None)
        self._latest[run] = observation
        if len(self._latest) > REMEMBERED_RUNS:
            del self._latest[next(iter(self._latest))]
        if before is None or before.outcome.ended or lead > 1 or applied is None:
            return None
        return Transition.between(before.outcome, applied, outcome)
