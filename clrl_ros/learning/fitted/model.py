"""All that a refit produces, and its form in a checkpoint."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from clrl_ros.learning.checkpoint import Arrays, from_json, to_json
from clrl_ros.learning.fitted.policy import ViewValues
from clrl_ros.learning.fitted.reading import Lexicon
from clrl_ros.learning.fitted.regression import Spreads
from clrl_ros.learning.fitted.tables import Grid, Table
from clrl_ros.learning.fitted.variables import Variable

_POLICY_ARRAYS = ('keys', 'weights', 'doubts', 'confidences', 'means', 'scales')


@dataclass
class Model:
    """The policy, and what the next refit starts from."""

    policy: ViewValues
    grown: list[Table] = field(default_factory=list)
    priors: dict[str, float] = field(default_factory=dict)
    """The prior variance of the weights of each family of tables."""
    spreads: Spreads = Spreads()
    changes: list[int] = field(default_factory=list)
    """The steps at which the world changed."""
    searched: int = 0
    """The step of the last search for new tables."""
    exact: bool = False
    small: bool = False
    """As in `repeatable.Whole`."""
    relevance: dict[str, dict[str, float]] = field(default_factory=dict)
    """The degrees above zero, by context."""

    @classmethod
    def untrained(cls, actions: int) -> 'Model':
        """A model whose values are all zero."""
        zeros = np.zeros((1, actions), np.float32)
        keys = np.zeros(0, np.uint64)
        return cls(
            ViewValues(Lexicon({}), [Grid()], keys, zeros, zeros, zeros, np.zeros(1), np.ones(1))
        )

    def age(self, step: int) -> int:
        """The steps since the world last changed, counting from 1."""
        return step + 1 - (self.changes[-1] if self.changes else 0)

    def arrays(self) -> Arrays:
        """The policy's arrays, and the rest as JSON."""
        policy = self.policy
        data = {**vars(self), 'policy': {'lexicon': vars(policy.lexicon), 'grids': policy.grids}}
        return {'structure': to_json(data)} | {
            name: getattr(policy, name) for name in _POLICY_ARRAYS
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> 'Model':
        """The reverse of `arrays`."""
        data = from_json(arrays['structure'])
        lexicon = Lexicon(**data['policy']['lexicon'])
        lexicon.variables = {name: Variable(*item) for name, item in lexicon.variables.items()}
        grids = [_grid(*grid) for grid in data['policy']['grids']]
        data['policy'] = ViewValues(
            lexicon, grids, **{name: arrays[name] for name in _POLICY_ARRAYS}
        )
        data['grown'] = [Table(_grid(*grid), tuple(parts)) for grid, parts, _ in data['grown']]
        data['spreads'] = Spreads(*data['spreads'])
        return cls(**data)


def _grid(guard: list[Any], variables: list[str]) -> Grid:
    return Grid(tuple((name, value) for name, value in guard), tuple(variables))
