"""A step as a run records it: the transition, and what a learner is not told about it."""

from collections import OrderedDict
from typing import NamedTuple

from clrl_ros.protocol.observation import Observation
from clrl_ros.protocol.pairing import Pairing
from clrl_ros.protocol.transition import Bits, Transition

CHOOSERS = 'exploring', 'trial', 'frozen', 'other', 'teacher'
"""Who chose an action: the learner as it explored, its frozen policy in a trial, its frozen policy
with learning off, something else such as an earlier learner in a bag, or a teacher. Step logs store
the position."""
EXPLORING, TRIAL, FROZEN, OTHER, TEACHER = CHOOSERS

_OPEN_STEPS = 1000


class LoggedStep(NamedTuple):
    """`legal` are the actions that were open to the chooser; None if all were."""

    transition: Transition
    chooser: str = EXPLORING
    legal: Bits | None = None
    result: str | None = None
    follows: bool = False
    """Whether it goes on from the step before, with no reset or pause between them."""


class OpenSteps:
    """Keeps what is known at the start of a step until a later observation completes it."""

    def __init__(self) -> None:
        self._open: OrderedDict[tuple[str, int], tuple[Bits | None, int | None, str]]
        self._open = OrderedDict()

    def begin(self, start: Observation, answer: int | None = None, chooser: str = OTHER) -> None:
        """Note an observation and its answer. A repeat changes nothing."""
        self._open.setdefault((start.run, start.step), (start.outcome.legal, answer, chooser))
        if len(self._open) > _OPEN_STEPS:
            self._open.popitem(last=False)

    def complete(self, end: Observation, transition: Transition, pairing: Pairing) -> LoggedStep:
        """The step of a transition that `pairing` has just made from the observation `end`."""
        legal, answer, chooser = self._open.pop((end.run, end.step - 1), (None, None, OTHER))
        if transition.is_taught:
            chooser = TEACHER
        elif answer != transition.action:
            chooser = OTHER
        follows = len(pairing.past(end)) > 1
        return LoggedStep(transition, chooser, legal, end.outcome.result, follows)
