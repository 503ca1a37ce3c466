"""Reading the values of variables off observations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clrl_ros.learning.fitted.keys import joint_key
from clrl_ros.learning.fitted.views.variables import Variable
from clrl_ros.protocol.transition import Ints

CONTEXT = ' context'
"""The variable that numbers the known contexts; one more number stands for all others."""
FOCUS = ' focus'
"""With a role appended, the variable of that role in the group that matters in each context."""
MAX_CONTEXTS = 48

Column = NDArray[np.uint16]


@dataclass
class Lexicon:
    """What each variable's name means. Built-in names start with a space, as no user's can."""

    variables: dict[str, Variable]
    context: list[str] = field(default_factory=list)
    """The variables whose values together make a context."""
    contexts: list[list[int]] = field(default_factory=list)
    """The values of each known context, in the order of their appearance."""
    focus: dict[str, list[str]] = field(default_factory=dict)
    """The variable that each focus variable stands for in each context; empty for none."""

    def resolve(self, names: Iterable[str], context: int) -> list[str]:
        """The variables behind some names in a context."""
        found: list[str] = []
        for name in names:
            if name == CONTEXT:
                found += self.context if context < len(self.contexts) else []
            else:
                found.append(self.focus[name][context] if name in self.focus else name)
        return [name for name in dict.fromkeys(found) if name]

    def levels(self, name: str) -> Sequence[float]:
        """Where each value of a variable lies along it; empty unless it is a quantity."""
        sources = [source for source in self.focus.get(name, [name]) if source in self.variables]
        found = {tuple(self.variables[source].levels) for source in sources}
        return found.pop() if len(found) == 1 else ()

    def source(self, name: str) -> str:
        """The variable of which this is a coarser form, if there is one."""
        return self.variables[name].source if name in self.variables else ''

    def finest(self, names: Sequence[str]) -> tuple[str, ...]:
        """The names, sorted, less those that are coarser forms of others among them."""
        return tuple(sorted(name for name in set(names) if self.source(name) not in names))

    def restricted(self, names: Iterable[str]) -> 'Lexicon':
        """Just what is needed to read some names."""
        focus = {name: self.focus[name] for name in sorted(names) if name in self.focus}
        needed = {*names, *self.context, *(name for row in focus.values() for name in row)}
        variables = {name: item for name, item in self.variables.items() if name in needed}
        return Lexicon(variables, self.context, self.contexts, focus)


class Reader:
    """Reads every variable of a small lexicon at once; `names` gives the order of the columns."""

    def __init__(self, lexicon: Lexicon) -> None:
        variables = list(lexicon.variables.values())
        self.names = [*lexicon.variables, CONTEXT, *lexicon.focus]
        column = {name: index for index, name in enumerate(self.names)}
        self.bits: Ints = np.unique([bit for item in variables for bit in item.bits]).astype(int)
        self._weights = np.zeros((len(self.bits), len(self.names)), np.float32)
        self._offsets, self._tops = np.zeros((2, len(self.names)), np.float32)
        for index, item in enumerate(variables):
            self._weights[self.bits.searchsorted(item.bits), index] = item.weights
            self._offsets[index], self._tops[index] = item.offset, len(item.labels) - 1
        self.context_column = column[CONTEXT]
        self._context = [column[name] for name in lexicon.context]
        self._known = {tuple(values): index for index, values in enumerate(lexicon.contexts)}
        # The last column is still zero when it is copied, so it serves for "no variable".
        sources = [[column.get(name, -1) for name in row] for row in lexicon.focus.values()]
        self._sources = np.array(sources, np.intp).reshape(-1, len(self._known) + 1).T

    def read(self, bits: NDArray[Any]) -> NDArray[np.uint64]:
        """The values of each row of `features[:, self.bits]`."""
        sums = bits.astype(np.float32) @ self._weights + self._offsets
        values = np.minimum(np.maximum(sums, 0), self._tops).astype(np.uint64)
        other = len(self._known)
        contexts = [self._known.get(tuple(row), other) for row in values[:, self._context].tolist()]
        values[:, self.context_column] = contexts
        rows = np.arange(len(values))[:, None]
        values[:, self.context_column + 1 :] = values[rows, self._sources[contexts]]
        return values


class Columns(dict[str, Column]):
    """The values of variables over all stored observations, each read when first asked for."""

    def __init__(self, lexicon: Lexicon, observations: NDArray[np.uint8]) -> None:
        self.lexicon, self.observations, self.size = lexicon, observations, observations.shape[1]

    def __missing__(self, name: str) -> Column:
        if name in self.lexicon.focus:
            column = np.zeros(self.size, np.uint16)
            for context, source in enumerate(self.lexicon.focus[name]):
                if source:
                    np.copyto(column, self[source], where=self[CONTEXT] == context)
        else:
            column = self.sample(name, slice(None))
        self[name] = column
        return column

    def sample(self, name: str, rows: Any) -> Column:
        """A variable's values in some observations. Lone bits, which may be many, are not kept."""
        variable = self.lexicon.variables.get(name)
        if variable is None or name in self:
            return self[name][rows]
        if len(variable.bits) == 1:
            return self.observations[variable.bits[0]][rows].astype(np.uint16)
        if not isinstance(rows, slice):
            return self[name][rows]
        sums = np.full(self.size, variable.offset, np.int32)
        for bit, weight in zip(variable.bits, variable.weights, strict=True):
            sums += self.observations[bit] * np.int32(weight)
        column: Column = sums.clip(0, len(variable.labels) - 1).astype(np.uint16)
        return column[rows]

    def key(self, names: Sequence[str], rows: Any) -> NDArray[np.uint64]:
        """The joint key of some variables in some observations."""
        size = len(self[CONTEXT][rows])
        return joint_key(((name, self.sample(name, rows)) for name in names), size)

    def set_context(self, names: list[str], known: list[list[int]]) -> None:
        """Make these variables the context, adding the values that are seen to those known."""
        keys = joint_key(((name, self[name]) for name in names), self.size)
        _, first, seen = np.unique(keys, return_index=True, return_inverse=True)
        found = [[int(self[name][row]) for name in names] for row in first]
        fresh = [found[index] for index in np.argsort(first) if found[index] not in known]
        known = (known + fresh)[:MAX_CONTEXTS]
        numbers = [known.index(values) if values in known else len(known) for values in found]
        self.lexicon.context, self.lexicon.contexts = names, known
        self[CONTEXT] = np.array(numbers, np.uint16)[seen]
