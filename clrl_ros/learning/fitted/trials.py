"""Keeping the best policy, by the returns of episodes that are run greedily.

Such an episode is a *trial*. Trials go to the latest estimate and to the *champion*, which has the
best mean return so far. The champion gives the frozen policy while its returns are clearly above
those of recent newcomers, or cannot be bettered. Where returns are too noisy to tell, the latest
estimate gives it.
"""

from dataclasses import dataclass, field
from statistics import fmean

from clrl_ros.learning.fitted.estimate import Estimate
from clrl_ros.protocol.transition import Transition

SHARE, SHARE_IF_MOOT = 0.3, 0.1
"""The share of all steps that trials may take; less once they have shown no champion."""
MAX_STEPS = 500
"""Longer episodes are judged by this many steps."""
RECENT = 8
"""The trials that count, of the newcomers and of the champion."""
SURE = 1.0
"""Standard errors by which the champion must lead."""


@dataclass
class TrialRecord:
    """The figures of `Trials`."""

    champion_returns: list[float] = field(default_factory=list)
    newcomer_returns: list[float] = field(default_factory=list)
    scatter: float = 0.0
    repeats: int = 0
    """The squared differences between returns of one policy, and their number."""
    trials: int = 0
    spent: int = 0
    episodes: int = 0
    defending: bool = False
    """Whether the trial under way is the champion's."""
    steps: int = 0
    total: float = 0.0
    """The length and the discounted return of the trial under way."""
    judged_at: int = 0
    best_reward: float = 0.0
    rewards_seen: bool = False
    flawless: bool = False
    """Whether the trial under way has earned the best reward at every step."""
    champion_flawless: bool = False

    @property
    def champion_leads(self) -> bool:
        """A one-sided test. The variance of all repeats counts as one more of the champion's."""
        own, others = self.champion_returns, self.newcomer_returns
        if self.champion_flawless or not own or not self.repeats:
            return self.champion_flawless
        mean, pooled = fmean(own), self.scatter / self.repeats
        variance = (sum((x - mean) ** 2 for x in own) + pooled) / len(own)
        error = (variance / len(own) + pooled / len(others)) ** 0.5
        return bool(mean - fmean(others) > SURE * error)


@dataclass
class Trials:
    """`running` is the estimate whose greedy actions are to be taken, if a trial is under way."""

    record: TrialRecord = field(default_factory=TrialRecord)
    champion: Estimate | None = None
    running: Estimate | None = None

    def __post_init__(self) -> None:
        self._champion_leads = self.record.champion_leads

    def best(self, latest: Estimate) -> Estimate:
        """The estimate behind the frozen policy."""
        return self.champion if self.champion and self._champion_leads else latest

    def follow(
        self, transition: Transition, as_told: bool, latest: Estimate, steps: int, gamma: float
    ) -> None:
        """Take note of a step. `as_told` says whether its action was that of the running trial."""
        record = self.record
        if transition.reward > record.best_reward:
            record.best_reward = transition.reward
            record.flawless = record.champion_flawless = False
            self._champion_leads = record.champion_leads
        record.rewards_seen |= transition.reward != 0
        if self.running:
            record.flawless &= transition.reward == record.best_reward and not transition.terminated
            record.spent += 1
            record.total += gamma**record.steps * transition.reward
            record.steps += 1
            if as_told and (transition.ended or record.steps == MAX_STEPS):
                self._judge(steps)
            elif not as_told:
                self.running = None
        if self.champion and steps > 4 * record.judged_at:
            self.dethrone()  # Others choose the actions, as in a bag, so no trial can replace it.
        if transition.ended:
            record.episodes += 1
            length = min(steps / record.episodes, MAX_STEPS)
            share = SHARE if self._champion_leads or not record.repeats else SHARE_IF_MOOT
            if record.spent + 3 * length <= share * steps:
                self._start(latest)

    def dethrone(self) -> None:
        """Forget all returns, as when the world has changed."""
        self.champion = self.running = None
        self._champion_leads = self.record.champion_flawless = False
        self.record.champion_returns, self.record.newcomer_returns = [], []

    def _start(self, latest: Estimate) -> None:
        record = self.record
        record.trials += 1
        record.steps, record.total, record.flawless = 0, 0.0, record.rewards_seen
        record.defending = bool(self.champion) and record.trials % 3 == 0
        self.running = self.champion if record.defending else latest

    def _judge(self, steps: int) -> None:
        record, own = self.record, self.record.champion_returns
        if record.defending:
            record.scatter += (record.total - fmean(own)) ** 2 * len(own) / (len(own) + 1)
            record.repeats += 1
            record.champion_flawless &= record.flawless
            record.champion_returns = [*own, record.total][-RECENT:]
        else:
            record.newcomer_returns = [*record.newcomer_returns, record.total][-RECENT:]
            if not own or record.total > fmean(own):
                self.champion, record.champion_returns = self.running, [record.total]
                record.champion_flawless = record.flawless
        self.running, record.judged_at = None, steps
        self._champion_leads = record.champion_leads
