"""The model of what actions do: the change of each coordinate, and the usual reward.

A *state* is the coordinates followed by the codes of the remembered actions, newest first.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clrl_ros.learning.experience.memory import Memory
from clrl_ros.learning.experience.parts import ActionParts
from clrl_ros.learning.fitted.smooth.kernels import Matrix
from clrl_ros.learning.fitted.smooth.process import Design, Doubt, Processes, fit_processes
from clrl_ros.protocol.transition import Floats, Ints

MOTION_CENTRES, REWARD_CENTRES = 60, 200
MOTION_ROWS = 2_000
MAX_PRODUCTS = 200
"""The linear kernel has each coordinate times each action code, if there are no more than this."""
_CHUNK = 1_000


class Prediction(NamedTuple):
    """Where actions lead once they have taken effect, and the reward on the way, with its error."""

    afterstates: Matrix
    rewards: Matrix
    reward_errors: Matrix
    codes: Matrix
    """Those of the actions."""


def design_of(states: Matrix, actions: Matrix, parts: ActionParts, memory: Memory) -> Design:
    """The inputs of one step. Actions that have yet to take effect are not among them."""
    width = parts.codes.shape[1]
    size = states.shape[1] - memory.actions * width
    coordinates = states[:, :size]
    acting = np.concatenate([actions, states[:, size:]], axis=1)[:, memory.delay * width :]
    curved = np.concatenate([coordinates, acting], axis=1)
    linear = [curved, np.ones_like(curved[:, :1])]
    if size * width <= MAX_PRODUCTS:
        products = coordinates[:, :, None] * acting[:, None, :width]
        linear.insert(1, products.reshape(len(states), -1))
    lags = np.arange(acting.shape[1] // width)[:, None]
    owner = np.append(np.arange(size), size + parts.part_of_code + lags * len(parts.names))
    return Design(curved, np.concatenate(linear, axis=1), owner)


@dataclass(frozen=True)
class ActionModel:
    """Rare rewards, such as a crash's, are outliers to it. The values take them up."""

    parts: ActionParts
    memory: Memory
    motion: Processes
    reward: Processes
    reward_doubt: Doubt
    bounds: Matrix
    """The least and the greatest coordinates that are predicted."""

    @classmethod
    def fit(
        cls,
        parts: ActionParts,
        memory: Memory,
        steps: tuple[Matrix, Ints, Floats, Matrix],
        start: 'ActionModel | None',
        retune: bool,
        rng: np.random.Generator,
    ) -> 'ActionModel':
        """Fit it to states, actions, rewards and next states, from an earlier model's scales."""
        states, actions, rewards, next_states = steps
        design = design_of(states, parts.codes[actions], parts, memory)
        size = states.shape[1] - memory.actions * parts.codes.shape[1]
        if start and (start.memory, start.bounds.shape[1]) != (memory, size):
            start = None
        arrivals = next_states[:, :size]
        rows = rng.permutation(len(states))[:MOTION_ROWS]
        changes = (arrivals - states[:, :size])[rows].astype(float)
        scales = start.motion.hyperparameters if start else None
        motion, _ = fit_processes(design.take(rows), changes, MOTION_CENTRES, scales, retune, rng)
        scales = start.reward.hyperparameters if start else None
        reward, doubt = fit_processes(design, rewards[:, None], REWARD_CENTRES, scales, retune, rng)
        bounds = np.array([arrivals.min(0) - 1, arrivals.max(0) + 1])
        return cls(parts, memory, motion, reward, doubt, bounds)

    def step(self, states: Matrix, actions: Matrix, with_errors: bool = False) -> Prediction:
        """One step from each state, with the action of these codes. It gives whole states."""
        curved, linear, _ = design_of(states, actions, self.parts, self.memory)
        size = self.bounds.shape[1]
        moved = states[:, :size] + self.motion.means(self.motion.kernels(curved), linear)
        moved = np.minimum(np.maximum(moved, self.bounds[0]), self.bounds[1])
        after = np.concatenate([moved, actions, states[:, size:]], axis=1)[:, : states.shape[1]]
        kernels = self.reward.kernels(curved)
        rewards = self.reward.means(kernels, linear)[:, 0]
        errors = self.reward_doubt.errors(kernels, linear) if with_errors else 0 * rewards
        return Prediction(after, rewards, errors, actions)

    def predict(self, states: Matrix, actions: Ints, with_errors: bool = False) -> Prediction:
        """A row for each action in each state's row of actions.

        Commands that are under way are played out first, as in a Smith predictor.
        """
        delay, codes = self.memory.delay, self.parts.codes
        size, width, choices = self.bounds.shape[1], codes.shape[1], actions.shape[1]
        earned = np.zeros(len(states), np.float32)
        for _ in range(delay):
            moved = self.step(states, np.zeros((len(states), width), np.float32))
            states, earned = moved.afterstates, earned + moved.rewards
        states, chosen = np.repeat(states, choices, axis=0), codes[actions.ravel()]
        if delay:  # The action has moved down the queue by now.
            states[:, size + (delay - 1) * width : size + delay * width] = chosen
        after, rewards, errors, _ = self.step(states, chosen, with_errors)
        after = np.concatenate([after[:, :size], after[:, size + delay * width :]], axis=1)
        return Prediction(after, rewards + np.repeat(earned, choices), errors, chosen)

    def predictions(self, states: Matrix, actions: Ints) -> Iterator[tuple[slice, Prediction]]:
        """Those rows with their errors, a few at a time, each with its place among all."""
        choices = actions.shape[1]
        chunk = -(-_CHUNK // choices)
        for start in range(0, len(states), chunk):
            own = slice(start, start + chunk)
            rows = slice(own.start * choices, own.stop * choices)
            yield rows, self.predict(states[own], actions[own], with_errors=True)
