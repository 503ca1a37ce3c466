"""The share of a reward that repeats the one before, beyond what is sensed, as a body's speed does.

What the last reward promises was earned by earlier actions, so it is taken out like a potential.
"""

import numpy as np

from clrl_ros.learning.experience.windows import Steps
from clrl_ros.protocol.transition import Floats

MAX_MOMENTUM = 0.7


def carried_over(momentum: float, steps: Steps) -> tuple[Floats, Floats]:
    """All the reward that is still to come from momentum, before each step and after it."""
    factor = momentum / (1 - momentum)
    return factor * _last_rewards(steps), factor * steps.reward * ~steps.terminated


def better_momentum(momentum: float, steps: Steps, errors: Floats) -> float:
    """Regress the model's errors on the last rewards, with the most extreme of each cut back."""
    both = _last_rewards(steps), (1 - momentum) * errors
    cause, effect = (x.clip(*np.quantile(x, [0.025, 0.975])) for x in both)
    slope = (cause - cause.mean()) @ effect / (len(cause) * cause.var() + 1e-30)
    return float(np.clip(momentum + slope, 0, MAX_MOMENTUM))


def _last_rewards(steps: Steps) -> Floats:
    return np.roll(steps.reward * steps.is_followed, 1)
