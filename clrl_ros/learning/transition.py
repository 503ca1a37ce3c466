"""One step of experience."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


class Transition(NamedTuple):
    """What followed an action. A truncated step bootstraps; a terminated one does not."""

    features: Bits
    action: int
    reward: float
    next_features: Bits
    terminated: bool = False
    truncated: bool = False
    next_legal: Bits | None = None
