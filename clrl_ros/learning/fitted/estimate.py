"""What a refit produces: action values, and a way to explore with them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clrl_ros.learning.experience.inputs import Inputs
from clrl_ros.learning.experience.windows import Situation, Steps
from clrl_ros.learning.explanation import View
from clrl_ros.protocol.names import group_of
from clrl_ros.protocol.transition import Bits, Floats, Ints, Sensed, Transition


class Question(NamedTuple):
    """Something that rules may ask about, with its answer in each of some rows.

    `labels` holds the conditions that spell each answer. A number has none, and gets thresholds.
    """

    name: str
    answers: Sensed
    labels: Sequence[Sequence[str]] = ()
    is_context: bool = False


class Estimate(ABC):
    """Action values as a function of a row of `inputs`."""

    inputs: Inputs

    @property
    def used(self) -> Ints:
        """The inputs that the values depend on."""
        return np.arange(len(self.inputs.names))

    @abstractmethod
    def values_of(self, rows: Sensed) -> Floats:
        """A row of action values for each row of inputs."""

    def values(self, situation: Situation) -> Floats:
        """The action values of a live robot."""
        return self.values_of(self.inputs.read(situation.windows()))[0]

    @abstractmethod
    def explain(self, situation: Situation, action: int) -> list[View]:
        """Views that add up to an action's value."""

    def questions(self, rows: Sensed) -> list[Question]:
        """What the values depend on, for rules to be made of. By default, each input."""
        context = self.inputs.schema.context
        return [
            Question(name, seen, [[f'not {name}'], [name]] * int(is_bit), group_of(name) in context)
            for name, seen, is_bit in zip(self.inputs.names, rows.T, self.inputs.is_bit)
        ]


class FittedEstimate(Estimate):
    """Values that rest on rewards alone, with a model of what actions do."""

    @abstractmethod
    def gains(self, known: Steps, steps: Steps, rng: np.random.Generator) -> Floats:
        """The squared error that knowing the action saves in predicting each step.

        There is a column for what is sensed next, and perhaps one for the reward. The predictions
        rest on the `known` steps.
        """


class Explorer(ABC):
    """Chooses actions to learn from, with one estimate, until the next refit."""

    estimate: FittedEstimate

    @abstractmethod
    def patience(self, age: int) -> float:
        """The steps for which it is worth following before the next refit."""

    @abstractmethod
    def randomness(self, age: int) -> float:
        """The share of random actions beyond `epsilon`, that many steps into the world's era."""

    @abstractmethod
    def scores(self, situation: Situation, legal: Bits | None, age: int) -> Floats:
        """How much each action is worth trying."""

    @abstractmethod
    def follow(self, before: Situation, transition: Transition) -> None:
        """Take note of a step."""
