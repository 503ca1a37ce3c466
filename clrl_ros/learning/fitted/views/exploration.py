"""Choosing actions to learn from: optimism, some random ones, and spells of seeking novelty."""

from dataclasses import dataclass

import numpy as np

from clrl_ros.learning.experience.records import lot
from clrl_ros.learning.experience.windows import Situation
from clrl_ros.learning.fitted.estimate import Explorer
from clrl_ros.learning.fitted.views.estimate import ViewEstimate
from clrl_ros.learning.fitted.views.novelty import Novelty
from clrl_ros.protocol.transition import Bits, Floats, Transition, extended

PATIENCE = 0.07
"""The steps between refits, over the age."""
OPTIMISM = 3.0
"""Standard errors added to each action's value."""
RANDOM, RANDOM_IF_ENDING = 7.0, 16.0
"""Over the root of the age, the extra share of random actions; more where episodes are short."""
SPELL = 40
CURIOUS, MOST_CURIOUS = (80.0, 10.0), (0.85, 0.5)
"""A spell seeks novelty with a chance of `CURIOUS / sqrt(age)`, but at most `MOST_CURIOUS`. Each
is given for a world with no luck in it, and for one with much."""
WORTH = 0.03
"""Less novelty than this is not sought."""


@dataclass
class ViewExplorer(Explorer):
    """Until a reward has been seen, it seeks only novelty."""

    estimate: ViewEstimate
    novelty: Novelty
    is_rewarded: bool = False
    ending_share: float = 0.0

    @classmethod
    def unplanned(cls, estimate: ViewEstimate) -> 'ViewExplorer':
        """An explorer to which everything is new."""
        none, legal = np.zeros(0, np.intp), np.zeros((0, estimate.inputs.parts.size), bool)
        return cls(estimate, Novelty.plan(none.astype(np.uint64), legal, none, none, 1.0))

    def patience(self, age: int) -> float:
        return PATIENCE * age

    def randomness(self, age: int) -> float:
        return float(self.novelty.luck * (RANDOM + RANDOM_IF_ENDING * self.ending_share) / age**0.5)

    def scores(self, situation: Situation, legal: Bits | None, age: int) -> Floats:
        here = self.estimate.look_up(situation)
        novelty, eagerness = self.novelty.at(here.state), 0.1
        most = (novelty if legal is None else novelty[legal]).max()
        if not self.is_rewarded or (most > WORTH and self._is_curious(age)):
            eagerness = 1e4 / (most + 1e-30)  # Value only breaks ties.
        return here.values / here.scale + OPTIMISM * np.sqrt(here.doubt) + eagerness * novelty

    def follow(self, before: Situation, transition: Transition) -> None:
        features, action, _, after, terminated, _, legal, *_ = transition
        here = self.estimate.look_up(before)
        there = self.estimate.look_up(Situation(after, extended(before.past, features, action)))
        self.novelty.add(here.state, action, None if terminated else there.state, legal)

    def _is_curious(self, age: int) -> bool:
        """Seek novelty less with age, and less where there is more than could ever be tried."""
        draw, luck = lot(age // SPELL), self.novelty.luck
        rate, most = (luck * much + (1 - luck) * none for none, much in (CURIOUS, MOST_CURIOUS))
        return bool(draw < min(rate / age**0.5, most) and draw * self.novelty.untried() < 2 * age)
