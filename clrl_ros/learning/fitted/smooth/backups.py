"""The steps that values are fitted on: real ones, and ones that are imagined beside them.

Real steps show little of what lies off the policy's own path, so values fitted on them alone can
hold a policy in place: a craft that hovers never learns that a steady descent is safe.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from clrl_ros.learning.fitted.smooth.kernels import Matrix
from clrl_ros.learning.fitted.smooth.model import ActionModel
from clrl_ros.learning.fitted.smooth.worth import FROZEN, Worth
from clrl_ros.protocol.transition import Bits, Floats, Ints

PUSH, RUN = 12, 40
"""An imagined run starts with a random action, held for up to `PUSH` steps, and has `RUN` more."""


class Backups(NamedTuple):
    """Steps in the order of time."""

    states: Matrix
    actions: Ints
    rewards: Floats
    discounts: Floats
    """0 where the episode terminates."""
    linked: Bits
    """Whether the next row is the next step of the same episode."""
    next_states: Matrix
    choices: Ints
    """The actions to compare after each step."""
    legal: Bits


def with_imagined(
    real: Backups, model: ActionModel, guide: Worth, gamma: float, rng: np.random.Generator
) -> Backups:
    """Add about as many steps again, which follow the guide's frozen values in the model.

    The model knows no endings or masks, so each step has those of the nearest real one.
    """
    tree, codes = KDTree(real.next_states), model.parts.codes
    starts = rng.integers(tree.n, size=tree.n // RUN + 1)
    runs, here = np.arange(len(starts)), real.next_states[starts]

    def best(values: Floats, nearest: Ints) -> Ints:
        values = np.where(real.legal[nearest], values.reshape(len(runs), -1), -np.inf)
        return real.choices[nearest, values.argmax(1)]

    pushes = codes[best(rng.random(real.legal[starts].shape), starts)]
    lengths = rng.integers(PUSH + 1, size=(len(runs), 1))
    for step in range(PUSH):
        here = np.where(step < lengths, model.step(here, pushes).afterstates, here)

    steps, nearest = [], tree.query(here)[1]
    for step in range(1, RUN + 1):
        values = guide.action_values(model.predict(here, real.choices[nearest], with_errors=True))
        actions = best(values[:, FROZEN], nearest)
        moved = model.step(here, codes[actions])
        there, nearest = moved.afterstates, tree.query(moved.afterstates)[1]
        going = real.discounts[nearest] > 0
        rewards = np.where(going, moved.rewards, real.rewards[nearest])
        after = there, real.choices[nearest], real.legal[nearest]
        steps.append(Backups(here, actions, rewards, gamma * going, going & (step < RUN), *after))
        here = there

    by_run = Backups(*(np.stack(field, axis=1) for field in zip(*steps)))
    ends = ~by_run.linked
    is_reached = ends.cumsum(1) == ends
    return Backups(*(np.concatenate([own, new[is_reached]]) for own, new in zip(real, by_run)))
