"""Experience in the form that the search for views works on."""

import numpy as np
from numpy.typing import NDArray

from clrl_ros.learning.fitted.parts import action_parts
from clrl_ros.learning.fitted.views.derived import DerivedBits
from clrl_ros.learning.fitted.windows import Steps
from clrl_ros.protocol.schema import Schema


class Batch:
    """Steps as plain columns, under a schema whose features include the derived bits."""

    def __init__(self, steps: Steps, derived: DerivedBits) -> None:
        self.steps, self.size, records = steps, len(steps), steps.records
        self.schema = (
            Schema(derived.names, steps.schema.actions, steps.schema.context)
            if derived.extra
            else steps.schema
        )
        self.parts = action_parts(steps.schema.actions)
        self.step, self.reward = steps.step, steps.reward
        self.action, self.terminated = steps.action, steps.terminated
        packed = np.concatenate([records['features'], records['next_features']])
        bits = np.unpackbits(packed.T.copy(), axis=0, count=len(steps.schema.features))
        if derived.extra:
            extra = np.vstack([derived.read_extra(steps.before), derived.read_extra(steps.after)])
            bits = np.vstack([bits, extra.T])
        self.observations: NDArray[np.uint8] = bits
        """One row a feature. The columns are every step before its action, then every one after."""
