"""Testing a frozen policy as training goes on, until a budget is spent or a goal is met."""

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from clrl_ros.experiments.evaluation import mean_figures, remembered
from clrl_ros.worlds.world import Policy, World

_EPISODES_A_LOOK = 5
_STANDARD_ERRORS = 4


@dataclass(frozen=True)
class Goal:
    """A figure of `World.evaluate`, and the range in which a task counts as learned."""

    figure: str
    at_least: float = -math.inf
    at_most: float = math.inf

    def shortfall(self, value: float) -> float:
        """How far a value is from the goal; at most 0 when it is met."""
        return max(self.at_least - value, value - self.at_most)

    def measure(self, world: World, policy: Policy, episodes: int) -> dict[str, float]:
        """Evaluate, giving up early on a policy that is plainly short of the goal."""
        played = []
        for count in range(1, episodes + 1):
            played.append(world.evaluate(policy, 1))
            if count % _EPISODES_A_LOOK == 0:
                values = np.array([figures[self.figure] for figures in played])
                error = values.std(ddof=1) / math.sqrt(count)
                if self.shortfall(values.mean()) > _STANDARD_ERRORS * error:
                    break
        return mean_figures(played)


@dataclass(frozen=True)
class Schedule:
    """When to test: at `first`, at each `growth` times as much, and at `budget`, all in `unit`."""

    budget: int
    first: int = 250
    growth: float = 1.15
    unit: str = 'steps'  # Or 'episodes'.
    episodes: int | None = None  # Of each test; the world's own number by default.


class Examiner:
    """Any training loop calls `count` after each step, and stops once `finished` says so.

    Tests run on a world of their own, and their CPU time is kept apart from the training's.
    """

    def __init__(self, world: World, schedule: Schedule, goal: Goal | None = None) -> None:
        self._world, self._schedule, self._goal = world, schedule, goal
        self._experience = {'steps': 0, 'episodes': 0}
        self._due = min(schedule.first, schedule.budget)
        self._curve: list[dict[str, Any]] = []
        self._reached = False
        self._cpu_seconds = self._evaluation_seconds = 0.0
        self.start()

    def start(self) -> None:
        """Start the training clock afresh; call it once imports and set-up are done."""
        self._started = time.thread_time()

    def count(self, ended: bool) -> None:
        """Count one training step."""
        self._experience['steps'] += 1
        self._experience['episodes'] += bool(ended)

    def finished(self, policy: Policy) -> bool:
        """Test the policy if that is due; return whether training is over."""
        schedule = self._schedule
        experience = self._experience[schedule.unit]
        if experience < self._due:
            return False
        paused = time.thread_time()
        self._cpu_seconds += paused - self._started
        policy = remembered(policy)
        figures = self._test(policy)
        if self._meets_goal(figures):  # A first pass may be lucky, so it must hold on new episodes.
            figures = self._test(policy)
            self._reached = self._meets_goal(figures)
        self._curve.append({**self._experience, **figures})
        self._due = min(max(experience + 1, int(experience * schedule.growth)), schedule.budget)
        self.start()
        self._evaluation_seconds += self._started - paused
        return self._reached or experience >= schedule.budget

    def result(self) -> dict[str, Any]:
        """The experience and time used, whether the goal was `reached`, and every test."""
        return {
            **self._experience,
            'reached': self._reached,
            'cpu_seconds': self._cpu_seconds,
            'evaluation_seconds': self._evaluation_seconds,
            'curve': self._curve,
        }

    def _meets_goal(self, figures: dict[str, float]) -> bool:
        return self._goal is not None and self._goal.shortfall(figures[self._goal.figure]) <= 0

    def _test(self, policy: Policy) -> dict[str, float]:
        episodes = self._schedule.episodes or self._world.evaluation_episodes
        if self._goal is None:
            return self._world.evaluate(policy, episodes)
        return self._goal.measure(self._world, policy, episodes)
