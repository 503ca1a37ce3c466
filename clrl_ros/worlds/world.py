"""The interface of every simulated task."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from clrl_ros.protocol.definition import Definition, Meaning
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Outcome, Sensed
from clrl_ros.settings import Settings, Value

if TYPE_CHECKING:
    from clrl_ros.robot.file.robot_file import Robot

Policy = Callable[[Sensed, Bits | None], int]
"""Maps the features and the legal mask to an action. If it remembers, it has a method `reset`."""


def start_episode(policy: Policy) -> None:
    """Have a policy that remembers forget the previous episode."""
    if hasattr(policy, 'reset'):
        policy.reset()


FEATURES = 'the features'
"""The label of a meaning that holds for all features and readings."""


def defined(schema: Schema, kind: str, meanings: Mapping[str, str]) -> Schema:
    """A schema with the settings that give its names their meaning, as text by label.

    Settings of the surroundings, such as an opponent or a delay, are not among them.
    """
    definition = Definition(kind, tuple(Meaning(*meaning) for meaning in meanings.items()))
    return replace(schema, definition=definition)


class World(ABC):
    """A task. The seed fixes all its chance, on a stream apart from a learner's of that seed."""

    settings_type: ClassVar[type[Settings]] = Settings
    is_simulated = True
    """False if it may be a real robot, which takes no step that a user has not asked for."""
    training_steps = 10_000
    evaluation_episodes = 100
    longest_play: float = math.inf
    """The steps after which `play` gives up an episode that does not end."""
    schema: Schema
    robot: 'Robot | None' = None
    """The task's robot file, if it is one."""

    def __init__(self, settings: Any, seed: int) -> None:
        self.settings = settings
        self.seed = seed
        self.rng = np.random.default_rng([seed, 1])

    @classmethod
    def settings_for(cls, schema: Schema) -> dict[str, Value]:
        """The settings that a checkpoint with this schema needs in place of the defaults."""
        return {}

    @abstractmethod
    def reset(self) -> Outcome:
        """Start an episode."""

    @abstractmethod
    def step(self, action: int) -> Outcome:
        """Execute a legal action."""

    def close(self) -> None:  # noqa: B027
        """Let go of what the world holds. Calling it again does nothing."""

    def references(self) -> dict[str, Policy]:
        """Scripted policies to compare with. They may look into this world, so run them on it."""
        return {'random': self._random}

    def guards(self) -> dict[str, list[str]]:
        """The actions that each guard forbids, by its feature, if the task is a robot file."""
        return {}

    def render(self) -> str:
        """Draw the present state as plain text."""
        return ''

    def play(self, policy: Policy) -> tuple[int, float, Outcome]:
        """Run one episode; return its steps, its return and its last outcome."""
        start_episode(policy)
        outcome, steps, total = self.reset(), 0, 0.0
        while not outcome.ended and steps < self.longest_play:
            outcome = self.step(policy(outcome.features, outcome.legal))
            steps, total = steps + 1, total + outcome.reward
        return steps, total, outcome

    def evaluate(self, policy: Policy, episodes: int | None = None) -> dict[str, float]:
        """Measure `mean_steps` and `mean_return`; a task may add figures of its own."""
        played = [self.play(policy)[:2] for _ in range(episodes or self.evaluation_episodes)]
        steps, total = np.mean(played, axis=0).tolist()
        return {'mean_steps': steps, 'mean_return': total}

    def figure_names(self) -> list[str]:
        """The figures that `evaluate` gives."""
        if not self.is_simulated:
            return ['mean_steps', 'mean_return']
        return list(self.evaluate(self._random, 1))

    def _random(self, features: Bits, legal: Bits | None) -> int:
        if legal is None:
            return int(self.rng.integers(len(self.schema.actions)))
        return int(self.rng.choice(np.flatnonzero(legal)))
