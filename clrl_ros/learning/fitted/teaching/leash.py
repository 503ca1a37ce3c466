"""How far the learner may depart from its teacher, by the returns of its own episodes."""

import math
from dataclasses import dataclass, field
from statistics import fmean, pstdev

from clrl_ros.protocol.transition import Transition

FIRST_FREEDOM, CLOSE = 0.1, 0.25
"""The freedom once there is a bar. Episodes with less than `CLOSE` go on setting the bar."""
FEWEST, RECENT = 4, 20
PACE = 250
"""The freedom grows e-fold in this many steps whose returns are a standard deviation too good."""
LEVEL = 0.5
"""The freedom at which it comes to rest if returns are level with the bar. More must be earned."""


@dataclass
class Leash:
    """At a freedom of 0 the learner keeps to its teacher. At 1 it has outgrown it."""

    freedom: float = 1.0
    bar: list[float] = field(default_factory=list)
    """The returns of episodes that kept close to the teacher."""
    outgrown_at: int = 0
    """Lessons up to this step no longer count; nor, if it is not 0, does any advice."""
    lessons: int = 0
    """The steps that a teacher has taken since then."""

    @property
    def is_on(self) -> bool:
        """Whether a teacher still counts."""
        return self.freedom < 1

    def follow(self, transition: Transition) -> None:
        """Start from the teacher again if one takes a step, or at the first advice."""
        is_first_advice = transition.advice is not None and not (self.is_on or self.outgrown_at)
        if transition.is_taught or is_first_advice:
            self.freedom, self.bar = 0.0, []
        self.lessons += transition.is_taught

    def judge(self, total: float, length: int, now: int) -> None:
        """Take note of the return of an episode that no teacher had a hand in."""
        if not self.is_on:
            return
        if len(self.bar) >= FEWEST:
            lead = (total - fmean(self.bar)) / (pstdev(self.bar) + 1e-9)
            growth = (min(max(lead, -2), 1) + LEVEL - self.freedom) * min(length / PACE, 0.5)
            self.freedom = min(max(self.freedom * math.exp(growth), FIRST_FREEDOM), 1)
        if self.freedom < CLOSE:
            self.bar = [*self.bar, total][-RECENT:]
        if self.freedom == 1:
            self.outgrown_at, self.lessons = now, 0
