"""The fitted views, arranged for quick answers."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clrl_ros.learning.explanation import View
from clrl_ros.learning.fitted.keys import Keys, find, key_of
from clrl_ros.learning.fitted.views.reading import CONTEXT, Lexicon, Reader
from clrl_ros.learning.fitted.views.tables import Grid
from clrl_ros.protocol.transition import Bits, Floats, Ints

CACHED_VALUES = 65_536


class Lookup(NamedTuple):
    """What the policy makes of one observation; `doubt` is each action's variance over `scale`²."""

    values: Floats
    doubt: Floats
    scale: float
    state: int
    context: int


def salt_of(position: int) -> np.uint64:
    """What sets a grid's keys apart from all others: its position, since grids may be equal."""
    return key_of(f' grid {position}')


@dataclass
class ViewValues:
    """Q is the context's mean plus its scale times the sum of the weights of the active views.

    The last grids are the memory, one for each context. The last row of the arrays that are
    indexed by view is zero, and stands for any view that is not known.
    """

    lexicon: Lexicon
    grids: list[Grid]
    keys: Keys
    weights: NDArray[np.float32]
    doubts: NDArray[np.float32]
    confidences: NDArray[np.float32]
    means: Floats
    scales: Floats

    @cached_property
    def reader(self) -> Reader:
        """Reads the variables that the views use."""
        return Reader(self.lexicon)

    @cached_property
    def _hashing(self) -> tuple[Keys, Keys]:
        column = {name: index for index, name in enumerate(self.reader.names)}
        multipliers = np.zeros((len(column), len(self.grids)), np.uint64)
        for index, grid in enumerate(self.grids):
            for name in grid.names:
                multipliers[column[name], index] = key_of(name)
        return multipliers, np.array([salt_of(at) for at in range(len(self.grids))], np.uint64)

    @cached_property
    def _cache(self) -> dict[bytes, Lookup]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        """Another thread may fill the cache while a refit's job is being sent."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _find(self, bits: NDArray[Any]) -> tuple[Ints, Keys, Ints]:
        values = self.reader.read(bits)
        multipliers, salts = self._hashing
        keys = values @ multipliers + salts
        return values[:, self.reader.context_column].astype(np.intp), keys, find(self.keys, keys)

    def values(self, bits: NDArray[Any]) -> Floats:
        """The action values of each row of `features[:, reader.bits]`."""
        contexts, _, views = self._find(bits)
        sums = np.zeros((len(views), self.weights.shape[1]))
        for view in views.T:
            sums += self.weights[view]
        return self.means[contexts, None] + self.scales[contexts, None] * sums

    def states(self, bits: NDArray[Any]) -> tuple[Ints, Keys]:
        """The context and the memory's key of each row of `features[:, reader.bits]`."""
        contexts, keys, _ = self._find(bits)
        return contexts, keys[np.arange(len(keys)), contexts - len(self.means)]

    def look_up(self, features: Bits) -> Lookup:
        """Look one observation up."""
        bits = features[self.reader.bits]
        found = self._cache.get(code := bits.tobytes())
        if found is None:
            if len(self._cache) * self.weights.shape[1] > CACHED_VALUES:
                self._cache.clear()
            (context,), (keys,), (views,) = self._find(bits[None])
            scale = float(self.scales[context])
            found = self._cache[code] = Lookup(
                self.means[context] + scale * self.weights[views].sum(0, dtype=float),
                self.doubts[views].sum(0, dtype=float),
                scale,
                int(keys[context - len(self.means)]),
                int(context),
            )
        return found

    def explain(self, features: Bits, action: int, name: str) -> list[View]:
        """The active views with their share of an action's value, the context's own first."""
        bits = features[self.reader.bits][None]
        values = dict(zip(self.reader.names, self.reader.read(bits)[0].tolist(), strict=True))
        (context,), _, (views,) = self._find(bits)
        scale, lexicon = self.scales[context], self.lexicon

        def conditions(names: tuple[str, ...]) -> tuple[str, ...]:
            variables = lexicon.resolve(names, context)
            variables.sort(key=lambda variable: (variable not in lexicon.context, variable))
            return tuple(c for v in variables for c in lexicon.variables[v].labels[values[v]])

        # Several tables may have a view with the same conditions; those are shown as one.
        shares: dict[tuple[str, ...], list[int]] = {conditions((CONTEXT,)): []}
        for grid, view in zip(self.grids, views):
            if self.weights[view, action]:
                shares.setdefault(conditions(grid.names), []).append(view)
        found: list[View] = []
        for key, rows in shares.items():
            value = scale * self.weights[rows, action].sum(dtype=float)
            value += 0 if found else self.means[context]
            error = scale * self.doubts[rows, action].sum() ** 0.5
            confidence = self.confidences[rows, action].max(initial=0)
            found.append(View(key, name, float(value), float(error), float(confidence)))
        return [found[0], *sorted(found[1:], key=lambda view: -abs(view.value))]
