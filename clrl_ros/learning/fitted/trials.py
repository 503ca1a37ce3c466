"""Keeping the best policy, by the returns of episodes that are run greedily.

Such an episode is a *trial*. Trials go to the latest estimate and to the *champion*, which has the
best mean return so far. The champion gives the frozen policy while its returns are clearly above
those of recent newcomers and of exploring. Where returns are level, or too noisy to tell, the
latest estimate gives it.
"""

from dataclasses import dataclass, field
from statistics import fmean, pvariance

from scipy.special import stdtrit

from clrl_ros.learning.fitted.estimate import Estimate
from clrl_ros.protocol.transition import Transition

SHARE, SHARE_IF_MOOT = 0.3, 0.1
"""The share of all steps that trials may take; less once `FEW` defences have shown no champion."""
FEW = 3
MAX_STEPS = 500
"""Longer episodes are judged by this many steps."""
FORESIGHT = 5
"""Returns look this many times as far ahead as values do, since they need no estimate."""
RECENT = 8
"""The episodes that count, of each kind."""
SURE = 0.9
"""The confidence with which the champion must lead."""


@dataclass
class Attempt:
    """The episode under way."""

    steps: int = 0
    total: float = 0.0
    """The discounted return."""
    is_flawless: bool = False
    """Whether it has earned the best reward at every step."""
    is_defence: bool = False
    """Whether it is a trial of the champion."""
    is_of_frozen: bool = False
    """Whether it is a trial of what was the frozen policy as it began."""
    was_taught: bool = False


@dataclass
class Standing:
    """The champion's returns, and those that they are compared with."""

    own: list[float] = field(default_factory=list)
    newcomers: list[float] = field(default_factory=list)
    exploring: list[float] = field(default_factory=list)
    scatter: float = 0.0
    repeats: int = 0
    """The squared differences between returns of one policy, and their number."""
    is_flawless: bool = False
    leads: bool = False

    @property
    def noise(self) -> float:
        """The standard deviation of one policy's returns."""
        return float((self.scatter / max(self.repeats, 1)) ** 0.5)

    @property
    def worth(self) -> float:
        """The champion's mean. Its first return was picked for being high, so that counts less."""
        return fmean(self.own) - self.noise / len(self.own)

    def review(self) -> None:
        """Welch's one-sided t-test. The noise of all repeats counts as one more of the champion's.

        A flawless champion need only have done better than as many newcomers as it has trials.
        """
        own, self.leads = self.own, False
        if self.is_flawless:
            self.leads = min(self.newcomers[-len(own) :]) < min(own)
        elif own and self.repeats:
            variance = pvariance(own) + self.noise**2 / len(own)
            spread = max(pvariance(self.newcomers), self.noise**2)
            error = (variance / len(own) + spread / len(self.newcomers)) ** 0.5
            rival = max(fmean(self.newcomers), fmean(self.exploring or self.newcomers))
            self.leads = bool(self.worth - rival > stdtrit(self.repeats, SURE) * error)


@dataclass
class Trials:
    """`running` is the estimate whose greedy actions are to be taken, if a trial is under way."""

    champion: Estimate | None = None
    running: Estimate | None = None
    standing: Standing = field(default_factory=Standing)
    attempt: Attempt = field(default_factory=Attempt)
    trials: int = 0
    credit: float = 0.0
    """The steps that trials may still take."""
    episodes: int = 0
    judged_at: int = 0
    best_reward: float | None = None
    """The highest so far, or 0 if that is higher; None until some reward is not 0."""
    has_endings: bool = False
    """Until an episode ends, each `MAX_STEPS` steps count as one."""
    told: int | None = None
    """The running trial's answer for the present step. Any other action ends the trial."""

    def best(self, latest: Estimate) -> Estimate:
        """The estimate behind the frozen policy."""
        return self.champion if self.champion and self.standing.leads else latest

    def follow(
        self, transition: Transition, latest: Estimate, steps: int, gamma: float
    ) -> Attempt | None:
        """Take note of a step. Return the attempt if it is over and had no teacher."""
        if transition.is_taught:
            self.attempt.was_taught = True
            self.dethrone()
        attempt, standing, reward = self.attempt, self.standing, transition.reward
        if reward and (self.best_reward is None or reward > self.best_reward):
            self.best_reward = max(reward, 0.0)
            attempt.is_flawless = standing.is_flawless = False
            standing.review()
        attempt.is_flawless &= reward == self.best_reward and not transition.terminated
        attempt.total += gamma ** (attempt.steps / FORESIGHT) * reward
        attempt.steps += 1
        self.credit -= bool(self.running)
        self.running, self.told = self.running if transition.action == self.told else None, None
        is_over = attempt.steps == MAX_STEPS or (transition.ended and attempt.steps < MAX_STEPS)
        if is_over and not attempt.was_taught:
            if self.running:
                self._judge(steps)
            else:
                standing.exploring = [*standing.exploring, attempt.total][-RECENT:]
            standing.review()
        if self.champion and steps > 4 * self.judged_at:
            self.dethrone()  # Others choose the actions, as in a bag, so no trial can replace it.
        self.has_endings |= transition.ended
        if transition.ended or (is_over and not self.has_endings):
            self._start_episode(latest, steps)
        return attempt if is_over and not attempt.was_taught else None

    def dethrone(self) -> None:
        """Forget all returns, as when the world has changed or a teacher has stepped in."""
        self.champion = self.running = None
        self.standing = Standing(scatter=self.standing.scatter, repeats=self.standing.repeats)

    def _start_episode(self, latest: Estimate, steps: int) -> None:
        self.episodes += 1
        is_open = self.standing.leads or self.standing.repeats < FEW
        if not self.attempt.was_taught:
            self.credit += (SHARE if is_open else SHARE_IF_MOOT) * self.attempt.steps
        self.attempt = Attempt(is_flawless=True)
        if self.credit >= 3 * min(steps / self.episodes, MAX_STEPS):
            self.trials += 1
            self.attempt.is_defence = bool(self.champion) and self.trials % 3 == 0
            self.running = self.champion if self.attempt.is_defence else latest
            self.attempt.is_of_frozen = self.running is self.best(latest)

    def _judge(self, steps: int) -> None:
        standing, own, total = self.standing, self.standing.own, self.attempt.total
        if self.attempt.is_defence:
            standing.scatter += (total - fmean(own)) ** 2 * len(own) / (len(own) + 1)
            standing.repeats += 1
            standing.is_flawless &= self.attempt.is_flawless
            standing.own = [*own, total][-RECENT:]
        else:
            standing.newcomers = [*standing.newcomers, total][-RECENT:]
            if not own or total - standing.leads * standing.noise > standing.worth:
                self.champion, standing.own = self.running, [total]
                standing.is_flawless = self.attempt.is_flawless
        self.running, self.judged_at = None, steps
