"""Proving a policy flawless, so that later refits cannot lose it.

Where the task is to keep something up (to stay upright, or clear of walls), a good policy leaves
the values almost flat, and noise in a later fit can undo it. So some episodes are run greedily. One
that earns the best reward on every step, until it is cut off, cannot be bettered.
"""

from dataclasses import dataclass

from clrl_ros.protocol.transition import Transition

USUAL = 0.9
"""There are trials only if at least this share of all steps earn the best reward."""
SHARE, SHARE_ONCE_PROVEN = 0.33, 0.15
PROVEN, FAILURE, MAX_CREDIT = 3, 4, 12
"""A flawless episode earns a credit of one, and any other loses `FAILURE`."""


@dataclass
class Probation:
    """The record of the model on trial."""

    running: bool = False
    credit: int = 0
    spent: int = 0
    best: float = 0.0
    best_steps: int = 0
    harm_seen: bool = False

    @property
    def proven(self) -> bool:
        """Whether the model on trial is to give the frozen policy."""
        return self.credit >= PROVEN

    def note(self, transition: Transition, as_told: bool, steps: int) -> None:
        """Follow a step. `as_told` says whether its action was that of the model on trial."""
        reward, ended = transition.reward, transition.ended
        if reward > self.best:
            self.best, self.best_steps, self.credit, self.running = reward, 0, 0, False
        flawless = reward == self.best and not transition.terminated
        self.best_steps += reward == self.best
        self.harm_seen |= reward < 0 or (transition.terminated and reward == self.best > 0)
        self.spent += self.running
        if self.running and as_told and (ended or not flawless):
            self.credit = min(max(self.credit + (1 if flawless else -FAILURE), 0), MAX_CREDIT)
        self.running &= as_told and flawless
        if ended:
            affordable = self.spent < (SHARE_ONCE_PROVEN if self.proven else SHARE) * steps
            wanted = self.harm_seen and self.best_steps >= USUAL * steps
            self.running = wanted and (affordable or 0 < self.credit < PROVEN)
