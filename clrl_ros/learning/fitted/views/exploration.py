"""Choosing actions to learn from."""

from dataclasses import dataclass, field

import numpy as np

from clrl_ros.learning.fitted.estimate import Explorer
from clrl_ros.learning.fitted.views.curiosity import Curiosity
from clrl_ros.learning.fitted.views.estimate import ViewEstimate
from clrl_ros.learning.fitted.windows import Situation
from clrl_ros.protocol.transition import Bits, Floats, Transition, extended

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
class Progress:
    """What an explorer hands on to the next."""

    curious: bool = False
    unrewarded: bool = True
    endings: int = 0


@dataclass
class ViewExplorer(Explorer):
    """Optimism, some random actions, and spells of heading for what has not been tried.

    The *age* is the number of steps since the world last changed.
    """

    estimate: ViewEstimate
    gamma: float
    curiosity: Curiosity
    progress: Progress = field(default_factory=Progress)

    @classmethod
    def unplanned(cls, estimate: ViewEstimate, gamma: float) -> 'ViewExplorer':
        """An explorer to which everything is new."""
        return cls(estimate, gamma, Curiosity.blank(len(estimate.derived.schema.actions)))

    def resume(self, previous: Explorer) -> None:
        if isinstance(previous, ViewExplorer):
            self.progress = previous.progress

    def forget(self) -> None:
        self.curiosity = Curiosity.blank(len(self.estimate.derived.schema.actions))

    def randomness(self, steps: int) -> float:
        model = self.estimate.model
        if model.exact or (self.progress.unrewarded and model.small):  # Planned novelty needs none.
            return 0.0
        early = EARLY + EARLY_IF_ENDING * self.progress.endings / (steps + 1)
        return float(early / model.age(steps) ** 0.5)

    def scores(self, situation: Situation, legal: Bits | None) -> Floats:
        here, curiosity, progress = self.estimate.look_up(situation), self.curiosity, self.progress
        row = curiosity.row(here.state)
        noise = self.estimate.model.spreads.noise
        doubt = here.doubt / (1 + here.doubt * curiosity.fresh[row] / noise)
        novelty, eagerness = curiosity.novelty(row), 0.1
        if progress.curious or progress.unrewarded:
            most = (novelty if legal is None else novelty[legal]).max()
            if progress.unrewarded or most > WORTH:
                eagerness = 1e4 / (most + 1e-30)  # Value only breaks ties.
        return here.values / here.scale + OPTIMISM * np.sqrt(doubt) + eagerness * novelty

    def follow(
        self, before: Situation, transition: Transition, steps: int, rng: np.random.Generator
    ) -> tuple[bool, float]:
        features, action, reward, after, terminated, _, legal = transition
        here = self.estimate.look_up(before)
        there = self.estimate.look_up(Situation(after, extended(before.past, features, action)))
        self.curiosity.add(here.state, action, None if terminated else there.state, legal)
        self.progress.unrewarded &= reward == 0
        self.progress.endings += terminated
        if steps % SPELL == 0:
            self._start_spell(steps, rng.random())
        ahead = 0 if terminated else (there.values if legal is None else there.values[legal]).max()
        error = (reward + self.gamma * ahead - here.values[action]) / here.scale
        variance = self.estimate.model.spreads.noise + here.doubt[action]
        return terminated or here.context != there.context, float(error / variance**0.5)

    def _start_spell(self, steps: int, draw: float) -> None:
        """Seek novelty less with age, and less where there is more than could ever be tried."""
        model = self.estimate.model
        (share, most), age = CURIOUS_IF_EXACT if model.exact else CURIOUS, model.age(steps)
        within_reach = 2 * age / (self.curiosity.untried() + 1)
        self.progress.curious = draw < min(share / age**0.5, most, within_reach)
