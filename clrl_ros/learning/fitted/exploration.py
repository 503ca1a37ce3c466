"""Choosing actions to learn from."""

from dataclasses import dataclass

import numpy as np

from clrl_ros.learning.fitted.curiosity import Curiosity
from clrl_ros.learning.fitted.model import Model
from clrl_ros.learning.fitted.policy import Situation
from clrl_ros.protocol.transition import Bits, Floats, Transition

OPTIMISM = 3.0
"""Standard errors added to each action's value."""
EARLY, EARLY_IF_ENDING = 4.0, 16.0
"""Over the root of the age, the extra share of random actions; more where episodes are short."""
SPELL = 40
CURIOUS, CURIOUS_IF_EXACT = (10.0, 0.5), (80.0, 0.85)
"""Over the root of the age, the share of spells that seek novelty; and the most that it may be."""
WORTH = 0.03
"""Less novelty than this is not sought."""


@dataclass
class Exploration:
    """Optimism, some random actions, and spells of heading for what has not been tried.

    The *age* is the number of steps since the world last changed.
    """

    curious: bool = False
    unrewarded: bool = True
    endings: int = 0

    def randomness(self, model: Model, steps: int) -> float:
        """The share of random actions beyond `epsilon`. Planned novelty needs none."""
        if model.exact or (self.unrewarded and model.small):
            return 0.0
        early = EARLY + EARLY_IF_ENDING * self.endings / (steps + 1)
        return float(early / model.age(steps) ** 0.5)

    def scores(
        self, situation: Situation, legal: Bits | None, model: Model, curiosity: Curiosity
    ) -> Floats:
        """How much each action is worth trying."""
        row, doubt = curiosity.row(situation.state), situation.doubt
        doubt = doubt / (1 + doubt * curiosity.fresh[row] / model.spreads.noise)
        novelty, eagerness = curiosity.novelty(row), 0.1
        if self.curious or self.unrewarded:
            most = (novelty if legal is None else novelty[legal]).max()
            if self.unrewarded or most > WORTH:
                eagerness = 1e4 / (most + 1e-30)  # Value only breaks ties.
        return situation.values / situation.scale + OPTIMISM * np.sqrt(doubt) + eagerness * novelty

    def note(self, transition: Transition) -> None:
        """Follow the rewards and the endings."""
        self.unrewarded &= transition.reward == 0
        self.endings += transition.terminated

    def start_spell(self, model: Model, curiosity: Curiosity, steps: int, draw: float) -> None:
        """Seek novelty less with age, and less where there is more than could ever be tried."""
        (share, most), age = CURIOUS_IF_EXACT if model.exact else CURIOUS, model.age(steps)
        self.curious = draw < min(share / age**0.5, most, 2 * age / (curiosity.untried() + 1))
