"""One step of experience."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clrl_ros import limits

Bits = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Sensed = NDArray[Any]
"""A schema's features as booleans. If it has readings, they follow, and all are floats."""
Past = Sequence[tuple[Sensed, int]]
"""The latest steps of an episode, oldest first: what was sensed, and the action then taken."""
Measurements = Mapping[str, float]
"""By name, the numbers of a task's definition, from which a step can be scored again."""
RESULTS = 'success', 'failure'
"""How an episode can go, if its task says."""


def extended(past: Past, features: Sensed, action: int) -> Past:
    """The past, one step later."""
    return (*past[1 - limits.PAST_STEPS :], (features, action))


class Outcome(NamedTuple):
    """What the robot senses after a reset or an action."""

    features: Sensed
    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False
    legal: Bits | None = None
    result: str | None = None
    """`success` or `failure`, if the episode has terminated and the task says how it went."""
    measured: Measurements | None = None
    advice: int | None = None
    """The action that a controller of the user's proposes now."""

    @property
    def ended(self) -> bool:
        """Whether the episode is over."""
        return self.terminated or self.truncated

    @property
    def can_act(self) -> bool:
        """Whether some action is legal."""
        return self.legal is None or bool(self.legal.any())


class Transition(NamedTuple):
    """What followed an action. A truncated step bootstraps; a terminated one does not."""

    features: Sensed
    action: int
    reward: float
    next_features: Sensed
    terminated: bool = False
    truncated: bool = False
    next_legal: Bits | None = None
    is_taught: bool = False
    """Whether a teacher chose the action: a person who took over, or the driver in a bag."""
    advice: int | None = None
    """The action that a controller of the user's proposed, whether or not it was taken."""
    measured: Measurements | None = None
    next_measured: Measurements | None = None

    @property
    def ended(self) -> bool:
        """Whether the episode is over."""
        return self.terminated or self.truncated

    @classmethod
    def between(
        cls, before: Outcome, action: int, after: Outcome, is_taught: bool = False
    ) -> 'Transition':
        """Pair two outcomes, of which the action led from the first to the second."""
        return cls(
            before.features,
            action,
            after.reward,
            after.features,
            after.terminated,
            after.truncated,
            after.legal,
            is_taught,
            before.advice,
            before.measured,
            after.measured,
        )
