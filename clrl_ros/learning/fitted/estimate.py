"""What a refit produces: action values, and a way to explore with them."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clrl_ros.learning.explanation import View
from clrl_ros.learning.fitted.memory import Memory
from clrl_ros.learning.fitted.windows import Situation, Steps, Windows
from clrl_ros.protocol.transition import Bits, Floats, Transition


class Estimate(ABC):
    """Action values as a function of some *inputs*, which are read off a window."""

    memory: Memory

    @abstractmethod
    def input_names(self) -> list[str]:
        """The name of each input, which starts with its group."""

    @abstractmethod
    def inputs(self, windows: Windows) -> NDArray[Any]:
        """A row of inputs for each window."""

    @abstractmethod
    def values_of(self, inputs: NDArray[Any]) -> Floats:
        """A row of action values for each row of inputs."""

    def values(self, situation: Situation) -> Floats:
        """The action values of a live robot."""
        return self.values_of(self.inputs(situation.windows()))[0]

    @abstractmethod
    def explain(self, situation: Situation, action: int) -> list[View]:
        """Views that add up to an action's value."""

    @abstractmethod
    def rules(self, steps: Steps, degrees: dict[str, dict[str, float]]) -> list[View]:
        """Rules that imitate the greedy policy on some experience."""


class Explorer(ABC):
    """Chooses actions to learn from, with one estimate, until the next refit."""

    estimate: Estimate

    @abstractmethod
    def randomness(self, steps: int) -> float:
        """The share of random actions beyond `epsilon`."""

    @abstractmethod
    def scores(self, situation: Situation, legal: Bits | None) -> Floats:
        """How much each action is worth trying."""

    def follow(
        self, before: Situation, transition: Transition, steps: int, rng: np.random.Generator
    ) -> tuple[bool, float]:
        """Take note of a step. Return whether it was an event, and its error in standard errors."""
        return False, 0.0

    def resume(self, previous: 'Explorer') -> None:  # noqa: B027
        """Take over what the previous explorer noted while this one was being fitted."""

    def forget(self) -> None:  # noqa: B027
        """Drop what it has noted, which would grow without bound while refits fail."""
