"""The model and the values of one refit, and exploring with them."""

from dataclasses import dataclass

import numpy as np

from clrl_ros.learning.explanation import View
from clrl_ros.learning.fitted.estimate import Estimate, Explorer
from clrl_ros.learning.fitted.memory import Memory
from clrl_ros.learning.fitted.smooth.coordinates import Coordinates, input_names, read_inputs
from clrl_ros.learning.fitted.smooth.kernels import Matrix
from clrl_ros.learning.fitted.smooth.model import ActionModel
from clrl_ros.learning.fitted.smooth.rules import condition, rules
from clrl_ros.learning.fitted.smooth.values import FROZEN, HOPEFUL, Worth
from clrl_ros.learning.fitted.windows import Situation, Steps, Windows
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats, Ints

RANDOM_STEPS = 60
"""The share of random actions falls from 1 to 0 over this many steps."""
_RULE_VALUES = 60_000
_CHUNK = 2_000


def states_of(coordinates: Coordinates, inputs: Floats) -> Matrix:
    """The coordinates of each row of inputs, followed by its action codes."""
    size = len(coordinates.low)
    return np.concatenate([coordinates.of(inputs[:, :size]), inputs[:, size:]], 1, dtype=np.float32)


@dataclass
class SmoothEstimate(Estimate):
    """`steepness` and `tuned_at` are for the next refit."""

    schema: Schema
    memory: Memory
    coordinates: Coordinates
    model: ActionModel
    worth: Worth
    steepness: Floats
    tuned_at: int

    def input_names(self) -> list[str]:
        return input_names(self.schema, self.memory)

    def inputs(self, windows: Windows) -> Floats:
        return read_inputs(self.schema, self.memory, windows)

    def values_of(self, inputs: Floats) -> Floats:
        return self.both_values(inputs)[..., FROZEN]

    def both_values(self, inputs: Floats, actions: Ints | None = None) -> Floats:
        """By row, by action (by default, all of them), and by set of values."""
        if actions is None:
            actions = np.arange(len(self.schema.actions))[None].repeat(len(inputs), 0)
        states, chunk = states_of(self.coordinates, inputs), -(-_CHUNK // actions.shape[1])
        values = []
        for start in range(0, len(inputs), chunk):
            own = actions[start : start + chunk]
            prediction = self.model.predict(states[start : start + chunk], own, with_errors=True)
            values.append(self.worth.action_values(prediction, self.model.parts.codes[own.ravel()]))
        return np.concatenate(values).reshape(*actions.shape, 2)

    def explain(self, situation: Situation, action: int) -> list[View]:
        """Start from typical inputs, and put in the real ones one by one."""
        (real,) = self.inputs(situation.windows())
        typical = np.zeros(len(real))
        typical[: len(self.coordinates.typical)] = self.coordinates.typical
        changed = np.flatnonzero(real != typical)
        rows = np.where(np.arange(len(real)) <= np.append(-1, changed)[:, None], real, typical)
        values = self.both_values(rows, np.full((len(rows), 1), action))[:, 0, FROZEN]
        values[-1] = self.values(situation)[action]
        names, name = self.input_names(), self.schema.actions[action]
        views = [
            View((condition(self.schema, names[at], typical[at], real[at]),), name, share)
            for at, share in zip(changed, np.diff(values).tolist())
        ]
        return [View((), name, float(values[0])), *sorted(views, key=lambda view: -abs(view.value))]

    def rules(self, steps: Steps, degrees: dict[str, dict[str, float]]) -> list[View]:
        sample = steps.take(slice(-_RULE_VALUES // len(self.schema.actions), None))
        inputs = self.inputs(sample.before)
        values = self.values_of(inputs)
        return rules(self.schema, self.input_names(), inputs, values, sample.legal())


@dataclass
class SmoothExplorer(Explorer):
    """Follows the optimistic values, which lead to what is uncertain."""

    estimate: SmoothEstimate
    random_share: float

    def randomness(self, steps: int) -> float:
        return max(1 - steps / RANDOM_STEPS, self.random_share)

    def scores(self, situation: Situation, legal: Bits | None) -> Floats:
        return self.estimate.both_values(self.estimate.inputs(situation.windows()))[0, :, HOPEFUL]
