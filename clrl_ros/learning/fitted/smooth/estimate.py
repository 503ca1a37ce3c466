"""The model and the values of one refit."""

from dataclasses import dataclass

import numpy as np

from clrl_ros.learning.experience.inputs import Inputs
from clrl_ros.learning.experience.windows import Situation, Steps
from clrl_ros.learning.explanation import View
from clrl_ros.learning.fitted.estimate import FittedEstimate
from clrl_ros.learning.fitted.rules import threshold_text
from clrl_ros.learning.fitted.smooth.coordinates import Coordinates
from clrl_ros.learning.fitted.smooth.kernels import Matrix
from clrl_ros.learning.fitted.smooth.model import ActionModel
from clrl_ros.learning.fitted.smooth.worth import FROZEN, Worth
from clrl_ros.protocol.transition import Floats, Ints


def states_of(coordinates: Coordinates, inputs: Floats) -> Matrix:
    """The coordinates of each row of inputs, followed by its action codes."""
    size = len(coordinates.low)
    return np.concatenate([coordinates.of(inputs[:, :size]), inputs[:, size:]], 1, dtype=np.float32)


@dataclass
class SmoothEstimate(FittedEstimate):
    """All after `worth` is for the next refit."""

    inputs: Inputs
    coordinates: Coordinates
    model: ActionModel
    worth: Worth
    momentum: float
    steepness: Floats
    error: float
    tuned_at: int

    def values_of(self, rows: Floats) -> Floats:
        return self.both_values(rows)[..., FROZEN]

    def both_values(self, inputs: Floats, actions: Ints | None = None) -> Floats:
        """By row, by action (by default, all of them), and by set of values."""
        if actions is None:
            actions = np.arange(self.inputs.parts.size)[None].repeat(len(inputs), 0)
        predictions = self.model.predictions(states_of(self.coordinates, inputs), actions)
        values = [self.worth.action_values(prediction) for _, prediction in predictions]
        return np.concatenate(values).reshape(*actions.shape, 2)

    def explain(self, situation: Situation, action: int) -> list[View]:
        """Start from typical inputs, and put in the real ones one by one."""
        (real,) = self.inputs.read(situation.windows())
        typical = np.zeros(len(real))
        typical[: len(self.coordinates.typical)] = self.coordinates.typical
        changed = np.flatnonzero(real != typical)
        rows = np.where(np.arange(len(real)) <= np.append(-1, changed)[:, None], real, typical)
        values = self.both_values(rows, np.full((len(rows), 1), action))[:, 0, FROZEN]
        values[-1] = self.values(situation)[action]
        name, views = self.inputs.schema.actions[action], []
        for at, share in zip(changed, np.diff(values).tolist()):
            text = self.inputs.names[at]
            if self.inputs.is_bit[at]:
                text = text if real[at] else f'not {text}'
            elif np.isnan(real[at]):
                text = f'{text}=nan'
            else:
                text = threshold_text(text, typical[at], real[at] > typical[at])
            views.append(View((text,), name, share))
        return [View((), name, float(values[0])), *sorted(views, key=lambda view: -abs(view.value))]

    def gains(self, known: Steps, steps: Steps, rng: np.random.Generator) -> Floats:
        """Not to know the action is to predict with those of a few other steps.

        The reward is left out: exploring seeks the very places where its model is wrong.
        """

        def moves(own: Steps) -> tuple[Matrix, Ints, Floats, Matrix]:
            here, there = (self.inputs.read(side) for side in (own.before, own.after))
            coordinates = self.coordinates
            return (
                states_of(coordinates, here),
                own.action,
                own.reward,
                states_of(coordinates, there),
            )

        # The latest model has begun to take in a change, and so would hide it.
        parts, memory = self.inputs.parts, self.inputs.memory
        model = ActionModel.fit(parts, memory, moves(known), self.model, False, rng)
        size, codes = model.bounds.shape[1], parts.codes[steps.action]
        states, _, _, after = moves(steps)
        errors, units = [], (after - states)[:, :size].std(0) + 1e-9
        for order in [np.arange(len(steps)), *(rng.permutation(len(steps)) for _ in range(4))]:
            guess = model.step(np.hstack([states[:, :size], states[order, size:]]), codes[order])
            errors.append((guess.afterstates - after)[:, :size] / units)
        informed, blind = (np.minimum(x**2, 9) for x in (errors[0], np.mean(errors[1:], axis=0)))
        return np.asarray((blind - informed).sum(1, keepdims=True))
