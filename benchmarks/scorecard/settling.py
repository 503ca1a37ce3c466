"""The scorecard's metric: steps until the frozen policy meets its goal, and keeps meeting it."""

import time
from collections.abc import Iterator
from itertools import count

from benchmarks.scorecard.rows import Row
from clrl_ros import Transition
from clrl_ros.experiments.evaluation import EVALUATION_SEEDS
from clrl_ros.worlds.world import Policy

HOLD = 3
"""A pass must hold until this many times its steps."""


def check_steps() -> Iterator[int]:
    """100, 120, 150, 200, 250, 300, 400, 500, 600, 800, 1,000, 1,200 and so on."""
    for power in count(1):
        yield from (step * 10**power for step in (10, 12, 15, 20, 25, 30, 40, 50, 60, 80))


class Settling:
    """A training loop calls `count` after each step, and stops once `finished` says so.

    Every check plays the same episodes, so a policy that does not change cannot relapse by chance.
    """

    def __init__(self, row: Row, seed: int) -> None:
        self._row, self._seed = row, seed
        self._checks = check_steps()
        self._due = next(self._checks)
        self._steps = self._crashes = 0
        self._cpu_seconds = 0.0
        self._curve: list[tuple[int, float]] = []
        self._passed_since: dict | None = None
        self.start()

    def start(self) -> None:
        """Start the training clock afresh; call it once imports and set-up are done."""
        self._started = time.process_time()

    def count(self, transition: Transition) -> None:
        """Count one training step."""
        self._steps += 1
        self._crashes += bool(self._row.is_crash and self._row.is_crash(transition))

    def finished(self, policy: Policy) -> bool:
        """Check the policy if that is due; return whether the run has settled, or never can."""
        row, held = self._row, self._passed_since
        if self._steps < min(self._due, HOLD * held['steps'] if held else self._due):
            return False
        self._cpu_seconds += time.process_time() - self._started
        world = row.make(EVALUATION_SEEDS + self._seed)
        score = row.goal.measure(world, policy, row.episodes)[row.goal.figure]
        self._curve.append((self._steps, float(f'{score:.4g}')))
        self._passed_since = (held or self._totals()) if row.goal.shortfall(score) <= 0 else None
        while self._due <= self._steps:
            self._due = next(self._checks)
        self.start()
        if self._passed_since:
            return self._steps >= HOLD * self._passed_since['steps']
        return self._steps >= row.cap

    def result(self) -> dict:
        """The steps, crashes and CPU time until it `settled`, or else of the whole run."""
        totals = self._passed_since or self._totals()
        return {'settled': bool(self._passed_since), **totals, 'curve': self._curve}

    def _totals(self) -> dict:
        return {'steps': self._steps, 'crashes': self._crashes, 'cpu': round(self._cpu_seconds, 2)}
