"""The fitted views, and what the next refit starts from."""

from dataclasses import dataclass, field

import numpy as np

from clrl_ros.learning.fitted.views.policy import ViewValues
from clrl_ros.learning.fitted.views.reading import Lexicon
from clrl_ros.learning.fitted.views.regression import Spreads
from clrl_ros.learning.fitted.views.tables import Grid, Table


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
