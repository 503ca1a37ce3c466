"""Whether learning has levelled off."""

import math

import numpy as np

from clrl_ros.protocol.transition import Floats
from clrl_ros.runs.episodes import PlayedEpisode

IMPROVING, WORSE, UNCLEAR, LEVEL, FLAT = _VERDICTS = (
    'still improving',
    'getting worse',
    'too early to tell',
    'levelled off',
    'flat: it learned at once, or not yet',
)
"""Where the return and the reward of a step disagree, the earlier verdict holds."""

_KEPT = 4_000
_FEWEST_IN_A_THIRD = 8
_FEWEST_AT_THE_START = 4
_START = 0.05  # of the steps
_STANDARD_ERRORS = 2.0
_NEGLIGIBLE = 0.1  # of the rise since the start
_MOST_HIDDEN = 1 / 3  # of the rise since the start; steady progress would give 0.4 or more
_MOSTLY = 0.8  # of the episodes; with so many successes, a flat run has learned at once


class Trend:
    """Compares the last third of the training steps with the middle third, and with the start.

    A long run is judged by every second episode, then every fourth, and so on.
    """

    def __init__(self) -> None:
        self._rows: list[tuple[int, bool, float, float]] = []
        self._steps, self._episodes, self._stride = 0, 0, 1

    def add(self, episode: PlayedEpisode) -> None:
        """Count an episode in which the learner learned."""
        self._steps += episode.steps
        if self._episodes % self._stride == 0:
            rewards = episode.total, episode.total / episode.steps
            self._rows.append((self._steps, episode.result == 'success', *rewards))
        self._episodes += 1
        if len(self._rows) == _KEPT:
            self._rows, self._stride = self._rows[::2], 2 * self._stride

    def verdict(self) -> str:
        """In a few words."""
        rows = np.array(self._rows).reshape(-1, 4)
        shares = [_START, 1 / 3, 2 / 3]
        early, first, second = rows[:, 0].searchsorted(np.multiply(shares, self._steps), 'right')
        early = max(early, _FEWEST_AT_THE_START)
        first = max(first, early)
        if min(second - first, len(rows) - second) < _FEWEST_IN_A_THIRD:
            return UNCLEAR
        verdicts = [_judge(x[:early], x[first:second], x[second:]) for x in rows[:, 2:].T]
        verdict = min(verdicts, key=_VERDICTS.index)
        return LEVEL if verdict == FLAT and rows[first:, 1].mean() >= _MOSTLY else verdict


def _judge(start: Floats, middle: Floats, last: Floats) -> str:
    rise, rise_doubt = _difference(start, np.concatenate([middle, last]))
    gain, doubt = _difference(middle, last)
    if abs(gain) > max(doubt, _NEGLIGIBLE * abs(rise)):
        return IMPROVING if gain > 0 else WORSE
    if rise <= rise_doubt:
        return FLAT
    return LEVEL if gain + doubt < _MOST_HIDDEN * rise else UNCLEAR


def _difference(before: Floats, after: Floats) -> tuple[float, float]:
    """The change of the mean, and how much of it chance or rounding could explain."""
    error = math.sqrt(before.var(ddof=1) / len(before) + after.var(ddof=1) / len(after))
    rounding = 1e-9 * abs(after.mean())
    return float(after.mean() - before.mean()), _STANDARD_ERRORS * error + float(rounding)
