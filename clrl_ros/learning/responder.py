"""The learner's side of the protocol."""

from collections import OrderedDict

from clrl_ros.learning.explanation import Explanation
from clrl_ros.learning.learner import Learner
from clrl_ros.protocol.observation import Observation
from clrl_ros.protocol.pairing import Pairing
from clrl_ros.protocol.transition import Transition

_REMEMBERED_ANSWERS = 1000


class Responder:
    """Learns from observations and answers them. While not `learning`, it changes no learner."""

    def __init__(self, learner: Learner, learning: bool = True) -> None:
        self.learner, self.learning = learner, learning
        self.pairing = Pairing()
        self._answers: OrderedDict[tuple[str, int], int] = OrderedDict()

    def learn(self, observation: Observation) -> Transition | None:
        """Return the transition that the observation completes, if any, after learning from it."""
        transition = self.pairing.add(observation)
        if transition is not None and self.learning:
            self.learner.learn(transition)
        return transition

    def answer(self, observation: Observation) -> int | None:
        """The action to take, which a repeat gets again; None if there is none to take."""
        if not observation.needs_answer:
            return None
        key = observation.run, observation.step
        if key not in self._answers and self.pairing.lead(observation) >= 0:
            now, past = observation.outcome, self.pairing.past(observation)
            self._answers[key] = self.learner.act(
                now.features, now.legal, self.learning, past, now.advice
            )
            if len(self._answers) > _REMEMBERED_ANSWERS:
                self._answers.popitem(last=False)
        return self._answers.get(key)

    def explain(self, observation: Observation) -> Explanation:
        """The views behind the greedy answer to the latest observation of a run."""
        legal = observation.outcome.legal if observation.needs_answer else None
        past = self.pairing.past(observation)
        return self.learner.explain(observation.outcome.features, legal, past)
