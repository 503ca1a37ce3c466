"""Experience in the form that the search for views works on."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from clrl_ros.learning.experience.inputs import Inputs
from clrl_ros.learning.experience.keys import crossed
from clrl_ros.learning.experience.windows import Steps
from clrl_ros.learning.fitted.views.evidence import Screen
from clrl_ros.learning.fitted.views.lexicon import Columns, Lexicon
from clrl_ros.learning.fitted.views.variables import Variable, find_variables
from clrl_ros.protocol.transition import Bits, Ints

MAX_PAIRED = 8
"""Variables are tried in pairs within groups of up to this many."""
SEARCH_CELLS = 12_000_000
_CHUNK = 500

Candidate = tuple[str, ...]


class Batch:
    """Steps, with the values of all variables. Step i leads from observation i to i + size."""

    def __init__(self, steps: Steps, inputs: Inputs) -> None:
        self.steps, self.inputs, self.size = steps, inputs, len(steps)
        self.action, self.reward, self.terminated = steps.action, steps.reward, steps.terminated
        kind = float if steps.schema.readings else np.uint8
        both = np.empty((len(inputs.names), 2, self.size), kind)
        for start in range(0, self.size, _CHUNK):
            rows = slice(start, start + _CHUNK)
            for side, windows in enumerate([steps.before, steps.after]):
                both[:, side, rows] = inputs.read(windows.take(rows)).T
        observations = both.reshape(len(inputs.names), -1)
        self.lexicon = Lexicon({item.name: item for item in find_variables(inputs, observations)})
        self.columns = Columns(self.lexicon, observations)
        self.informed = np.flatnonzero(~steps.records['unknown'].any(1))
        """The steps that know every input."""
        if len(self.informed) < self.size:
            self._mark_unknown()

    def _mark_unknown(self) -> None:
        """Give a variable one more value, for the steps from before its sensor was added."""
        unknown = np.pad(self.steps.unknown, ((0, 0), (0, len(self.inputs.names))))
        for name, item in self.lexicon.variables.items():
            if (rows := np.tile(unknown[:, item.columns].any(1), 2)).any():
                self.columns[name] = np.where(rows, np.uint16(len(item.labels)), self.columns[name])
                labels, kind = [*item.labels, []], 'new' if rows.mean() > 0.5 else item.kind
                self.lexicon.variables[name] = item._replace(labels=labels, kind=kind, levels=())

    def changed(self, name: str, rows: Ints) -> Bits:
        """Whether a variable changed in each of some steps."""
        return np.asarray(self.columns[name][rows] != self.columns[name][rows + self.size])

    def searched(self, rows: Ints) -> Ints:
        """The latest rows, as many as a search over all variables can afford."""
        return rows[-max(2_000, SEARCH_CELLS // (2 * len(self.inputs.names) + 500)) :]

    def screen(self, candidates: Sequence[Candidate], rows: Ints) -> Screen:
        """Screen some observations by the candidates."""
        splits = []
        for first, *others in candidates:
            split = self.columns[first][rows]
            for name in others:
                split = crossed(split, self.columns[name][rows]).astype(np.uint16)
            splits.append(split)
        return Screen(splits)


def candidates_of(variables: Sequence[Variable]) -> list[Candidate]:
    """Each variable alone, and pairs that describe one thing."""
    related: dict[tuple[str, str], list[str]] = {}
    for variable in variables:
        if variable.kind != 'cut' and 2 < len(variable.labels) <= 12:
            related.setdefault((variable.group, variable.kind), []).append(variable.name)
    groups = [names for names in related.values() if len(names) <= MAX_PAIRED]
    return [(item.name,) for item in variables] + [p for g in groups for p in combinations(g, 2)]
