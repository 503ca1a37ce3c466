"""How good a policy is, by some of its episodes, with 95% confidence intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from clrl_ros.protocol.transition import RESULTS
from clrl_ros.runs.episodes import PlayedEpisode

_UPPER_QUANTILE = 0.975
_Z = NormalDist().inv_cdf(_UPPER_QUANTILE)
_TITLES = {
    'success': 'success',
    'failure': 'failure',
    'taken_over': 'taken over',
    'mean_return': 'return',
    'mean_steps': 'steps an episode',
    'mean_reward': 'reward a step',
}
_SHARES = *RESULTS, 'taken_over'


class Statistic(NamedTuple):
    """A figure, and the ends of its interval if there are enough values to give one."""

    value: float
    interval: tuple[float, float] | None = None

    def text(self, style: str) -> str:
        """As `90% (70% to 97%)`, for a format such as `.0%`."""
        ends = [format(end, style) for end in self.interval or ()]
        return format(self.value, style) + f' ({" to ".join(ends)})' * (len(set(ends)) > 1)


def measure_share(hits: int, count: int) -> Statistic:
    """A share with Wilson's score interval, which also holds near 0 and 1."""
    centre = (hits + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
    share = hits / count
    return Statistic(share, (min(max(centre - half, 0), share), max(min(centre + half, 1), share)))


def measure_mean(values: Sequence[float], lowest: float = -math.inf) -> Statistic:
    """A mean with Student's t interval, which is cut at the `lowest` value that can occur."""
    mean, count = float(np.mean(values)), len(values)
    if count < 2:
        return Statistic(mean)
    half = float(stdtrit(count - 1, _UPPER_QUANTILE) * np.std(values, ddof=1) / math.sqrt(count))
    return Statistic(mean, (max(mean - half, lowest), mean + half))


class Score(NamedTuple):
    """Figures by the names that `clrl eval` gives them, from `episodes` episodes."""

    figures: dict[str, Statistic]
    episodes: int
    stretch: int = 0
    """In a task that never ends, the steps of the stretches that stand for episodes."""

    @classmethod
    def of_episodes(cls, episodes: Sequence[PlayedEpisode], has_results: bool) -> 'Score':
        """The shares of success and failure are given only for a task that `has_results`.

        An episode that was taken over is neither, and its return and its steps are left out.
        """
        results = [episode.own_result for episode in episodes]
        figures = {
            name: measure_share(results.count(name), len(results))
            for name in (RESULTS if has_results else ())
        }
        alone = [episode for episode in episodes if not episode.takeovers]
        if len(alone) < len(episodes):
            figures['taken_over'] = measure_share(len(episodes) - len(alone), len(episodes))
        if alone:
            figures['mean_return'] = measure_mean([episode.total for episode in alone])
            figures['mean_steps'] = measure_mean([episode.steps for episode in alone], lowest=1)
        return cls(figures, len(episodes))

    @classmethod
    def of_stretches(cls, stretches: Sequence[PlayedEpisode]) -> 'Score':
        """The reward of a step, in a task that never ends."""
        rewards = [stretch.total / stretch.steps for stretch in stretches]
        return cls({'mean_reward': measure_mean(rewards)}, len(stretches), stretches[0].steps)

    @property
    def extent(self) -> str:
        """What it was measured on."""
        if self.stretch:
            return f'{self.episodes * self.stretch:,} steps'
        return f'{self.episodes:,} episode' + 's' * (self.episodes != 1)

    def texts(self, with_intervals: bool = True) -> dict[str, str]:
        """Each figure as text, by its title."""
        shown = {n: x if with_intervals else Statistic(x.value) for n, x in self.figures.items()}
        return {_TITLES[n]: x.text('.0%' if n in _SHARES else '.3g') for n, x in shown.items()}

    def line(self, with_intervals: bool = True) -> str:
        """All figures on one line."""
        return ', '.join(f'{title} {text}' for title, text in self.texts(with_intervals).items())
