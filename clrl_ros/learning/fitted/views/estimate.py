"""The fitted views, arranged for quick answers."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clrl_ros.learning.experience.inputs import Inputs
from clrl_ros.learning.experience.keys import Keys, crossed, find, key_of, numbered
from clrl_ros.learning.experience.windows import Situation, Steps
from clrl_ros.learning.explanation import View
from clrl_ros.learning.fitted.estimate import FittedEstimate, Question
from clrl_ros.learning.fitted.views.evidence import held_out_means
from clrl_ros.learning.fitted.views.lexicon import CONTEXT, Columns, Lexicon
from clrl_ros.learning.fitted.views.regression import Spreads
from clrl_ros.learning.fitted.views.tables import Grid, Table
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Floats, Ints, Sensed

CACHED_VALUES = 65_536
MAX_WATCHED = 24
"""The variables that are watched for a change of the world."""
BLOCK = 50
"""There, each block of this many steps is predicted from those an odd number away."""


def salt_of(position: int) -> np.uint64:
    """What sets a grid's keys apart from all others: its position, since grids may be equal."""
    return key_of(f' grid {position}')


class ViewValues(NamedTuple):
    """Q is the context's mean plus its scale times the sum of the weights of the active views.

    The last grids are those of the states, one for each context. The last row of the arrays that
    are indexed by view is zero, and stands for any view that is not known.
    """

    lexicon: Lexicon
    grids: list[Grid]
    keys: Keys
    weights: NDArray[np.float32]
    doubts: NDArray[np.float32]
    confidences: NDArray[np.float32]
    means: Floats
    scales: Floats


class Lookup(NamedTuple):
    """What the views make of one situation; `doubt` is each action's variance over `scale`²."""

    values: Floats
    doubt: Floats
    scale: float
    state: int


@dataclass
class ViewEstimate(FittedEstimate):
    """The views, and what the next refit starts from."""

    inputs: Inputs
    views: ViewValues
    grown: list[Table] = field(default_factory=list)
    priors: dict[str, float] = field(default_factory=dict)
    """The prior variance of the weights of each family of tables."""
    spreads: Spreads = Spreads()
    grown_at: int = 0

    def __post_init__(self) -> None:
        self._cache: dict[bytes, Lookup] = {}

    def __reduce__(self) -> Any:
        """Leave out the cache, which another thread may fill while a refit's job is being sent."""
        return type(self), tuple(getattr(self, item.name) for item in fields(self))

    @classmethod
    def untrained(cls, schema: Schema) -> 'ViewEstimate':
        """All values are zero."""
        zeros, keys = np.zeros((1, len(schema.actions)), np.float32), np.zeros(0, np.uint64)
        arrays = keys, zeros, zeros, zeros, np.zeros(1), np.ones(1)
        return cls(Inputs(schema), ViewValues(Lexicon({}), [Grid()], *arrays))

    @cached_property
    def used(self) -> Ints:
        variables = self.views.lexicon.variables.values()
        return np.unique([column for item in variables for column in item.columns]).astype(np.intp)

    def values_of(self, rows: Sensed) -> Floats:
        columns, keys = self._keys(rows)
        contexts, sums = columns[CONTEXT][:, None], np.zeros((len(rows), self.inputs.parts.size))
        for views in find(self.views.keys, keys).T:
            sums += self.views.weights[views]
        return self.views.means[contexts] + self.views.scales[contexts] * sums

    def values(self, situation: Situation) -> Floats:
        return self.look_up(situation).values

    def look_up(self, situation: Situation) -> Lookup:
        """The values of a live robot, with their doubts."""
        has_memory, views = self.inputs.memory.depth, self.views
        row = self.inputs.read(situation.windows())[0] if has_memory else situation.features
        found = self._cache.get(code := row[self.used].tobytes())
        if found is None:
            if len(self._cache) * views.weights.shape[1] > CACHED_VALUES:
                self._cache.clear()
            columns, (keys,) = self._keys(row[None])
            context, active = int(columns[CONTEXT][0]), find(views.keys, keys)
            scale = float(views.scales[context])
            values = views.means[context] + scale * views.weights[active].sum(0, dtype=float)
            doubt = views.doubts[active].sum(0, dtype=float)
            state = int(keys[context - len(views.means)])
            found = self._cache[code] = Lookup(values, doubt, scale, state)
        return found

    def explain(self, situation: Situation, action: int) -> list[View]:
        """The active views with their share of the value, the context's own first."""
        columns, (keys,) = self._keys(self.inputs.read(situation.windows()))
        views, lexicon, context = self.views, self.views.lexicon, int(columns[CONTEXT][0])

        def conditions(names: tuple[str, ...]) -> tuple[str, ...]:
            variables = lexicon.resolve(names, context)
            variables.sort(key=lambda variable: (variable not in lexicon.context, variable))
            return tuple(c for v in variables for c in lexicon.variables[v].labels[columns[v][0]])

        # Several tables may have a view with the same conditions; those are shown as one.
        shares: dict[tuple[str, ...], list[int]] = {conditions((CONTEXT,)): []}
        for grid, view in zip(views.grids, find(views.keys, keys)):
            if views.weights[view, action]:
                shares.setdefault(conditions(grid.names), []).append(view)
        found: list[View] = []
        name, scale = self.inputs.schema.actions[action], views.scales[context]
        for key, rows in shares.items():
            value = scale * views.weights[rows, action].sum(dtype=float)
            value += 0 if found else views.means[context]
            error = scale * views.doubts[rows, action].sum() ** 0.5
            confidence = views.confidences[rows, action].max(initial=0)
            found.append(View(key, name, float(value), float(error), float(confidence)))
        return [found[0], *sorted(found[1:], key=lambda view: -abs(view.value))]

    def questions(self, rows: Sensed) -> list[Question]:
        lexicon, columns = self.views.lexicon, Columns(self.views.lexicon, rows.T)
        return [
            Question(name, columns[name], item.labels, name in lexicon.context)
            for name, item in lexicon.variables.items()
        ]

    def gains(self, known: Steps, steps: Steps, rng: np.random.Generator) -> Floats:
        """Each variable is predicted from its own value, and the reward from the state.

        A step counts only if that used to work for its state and action.
        """
        inputs, lexicon = self.inputs, self.views.lexicon
        before, after = (
            np.vstack([inputs.read(getattr(own, side)) for own in (known, steps)])
            for side in ('before', 'after')
        )
        before[:, inputs.first_action :] = after[:, inputs.first_action :] = 0
        (columns, keys), arrivals = self._keys(before), Columns(lexicon, after.T)
        by_context = keys[:, -len(self.views.means) :]
        states = numbered(by_context[np.arange(len(keys)), columns[CONTEXT]])
        acting = np.append(*(own.before.action(inputs.memory.delay) for own in (known, steps))) + 1
        halves = np.append(known.step, steps.step) // BLOCK % 2
        is_known = 1.0 * (np.arange(len(keys)) < len(known))

        def saved(outcomes: NDArray[Any], cells: Ints) -> Floats:
            blind = held_out_means(outcomes, is_known, cells, halves)
            informed = held_out_means(outcomes, is_known, crossed(cells, acting), halves, blind)
            return np.asarray((outcomes - blind) ** 2 - (outcomes - informed) ** 2)

        gains = [np.zeros(len(keys)), saved(np.append(known.reward, steps.reward), states)]
        sensed = [name for name, item in lexicon.variables.items() if item.kind != 'cut']
        for name in rng.permutation(sensed)[:MAX_WATCHED].tolist():
            for moved in arrivals[name] > columns[name], arrivals[name] < columns[name]:
                gains[0] += saved(moved, numbered(columns[name]))
        usual = [held_out_means(own, is_known, crossed(states, acting), halves) for own in gains]
        return np.where(np.array(usual) > 0, gains, 0).T[len(known) :]

    @cached_property
    def _hashing(self) -> tuple[list[str], Keys, Keys]:
        grids = self.views.grids
        names = sorted({CONTEXT, *(name for grid in grids for name in grid.names)})
        factors = [[key_of(name) if name in grid.names else 0 for grid in grids] for name in names]
        salts = [salt_of(position) for position in range(len(grids))]
        return names, np.array(factors, np.uint64), np.array(salts, np.uint64)

    def _keys(self, rows: Sensed) -> tuple[Columns, Keys]:
        """The variables of each row, and the key of its view in each grid."""
        columns, (names, factors, salts) = Columns(self.views.lexicon, rows.T), self._hashing
        return columns, np.array([columns[name] for name in names], np.uint64).T @ factors + salts
