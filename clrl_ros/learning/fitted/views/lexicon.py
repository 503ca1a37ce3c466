"""What the name of each variable means, and its values in some observations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from clrl_ros.learning.experience.keys import Keys, joint_key
from clrl_ros.learning.fitted.views.variables import Column, Variable
from clrl_ros.protocol.transition import Sensed

CONTEXT = ' context'
"""The variable that numbers the known contexts; one more number stands for all others."""
FOCUS = ' focus'
"""With a role appended, the variable of that role in the group that matters in each context."""


@dataclass
class Lexicon:
    """Built-in names start with a space, as no user's can."""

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

    def size(self, name: str) -> int:
        """The number of values that a variable can take."""
        return max(len(self.variables[x].labels) for x in self.focus.get(name, [name]) if x)

    def finest(self, names: Sequence[str]) -> tuple[str, ...]:
        """The names, sorted, less those that are coarser forms of others among them."""
        known = self.variables
        return tuple(sorted({x for x in names if x not in known or known[x].source not in names}))

    def restricted(self, names: Iterable[str]) -> 'Lexicon':
        """Just what is needed to read some names."""
        focus = {name: self.focus[name] for name in sorted(names) if name in self.focus}
        needed = {*names, *self.context, *(name for row in focus.values() for name in row)}
        variables = {name: item for name, item in self.variables.items() if name in needed}
        return Lexicon(variables, self.context, self.contexts, focus)


class Columns(dict[str, Column]):
    """The values of each variable, read when first asked for. An observation is a column."""

    def __init__(self, lexicon: Lexicon, observations: Sensed) -> None:
        self.lexicon, self.observations, self.size = lexicon, observations, observations.shape[1]

    def __missing__(self, name: str) -> Column:
        lexicon, column = self.lexicon, np.zeros(self.size, np.uint16)
        if name == CONTEXT:
            own = np.array([self[x] for x in lexicon.context]).reshape(-1, self.size)
            column += len(lexicon.contexts)
            for context, values in enumerate(lexicon.contexts):
                column[np.equal(own.T, values).all(1)] = context
        elif name in lexicon.focus:
            for context in np.flatnonzero(np.bincount(self[CONTEXT])).tolist():
                if source := lexicon.focus[name][context]:
                    np.copyto(column, self[source], where=self[CONTEXT] == context)
        else:
            return self.setdefault(name, lexicon.variables[name].read(self.observations))
        return self.setdefault(name, column)

    def key(self, names: Sequence[str], rows: Any) -> Keys:
        """The joint key of some variables in some observations."""
        return joint_key(((name, self[name][rows]) for name in names), len(self[CONTEXT][rows]))
