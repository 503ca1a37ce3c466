"""Pairing observations into transitions, for live topics and for bags."""

from clrl_ros.protocol.observation import BY_TEACHER, Observation
from clrl_ros.protocol.transition import Past, Transition, extended

REMEMBERED_RUNS = 64


class Pairing:
    """Messages may be lost, repeated or late: none is miscredited, and none counts twice."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[Observation, Past]] = {}

    def lead(self, observation: Observation) -> int:
        """How far it is past the latest of its run: 1 in order, 0 if repeated, less if late."""
        latest = self._latest.get(observation.run)
        return 1 if latest is None else observation.step - latest[0].step

    def past(self, observation: Observation) -> Past:
        """The unbroken steps that led to an observation, whether or not it has been added."""
        if observation.run not in self._latest:
            return ()
        latest, past = self._latest[observation.run]
        lead = self.lead(observation)
        if lead == 0:
            return past
        if lead != 1 or latest.outcome.ended or observation.applied is None:
            return ()
        return extended(past, latest.outcome.features, observation.applied)

    def add(self, observation: Observation) -> Transition | None:
        """Take any observation, and return the transition that it completes, if there is one."""
        if self.lead(observation) < 1:
            return None
        past = self.past(observation)
        before = self._latest.pop(observation.run, None)
        self._latest[observation.run] = observation, past
        if len(self._latest) > REMEMBERED_RUNS:
            del self._latest[next(iter(self._latest))]
        if before is None or not past:
            return None
        is_taught = observation.by == BY_TEACHER
        return Transition.between(before[0].outcome, past[-1][1], observation.outcome, is_taught)
