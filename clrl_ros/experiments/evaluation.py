"""Measuring a frozen policy."""

from collections.abc import Sequence
from statistics import fmean

from clrl_ros.learning.learner import FrozenPolicy
from clrl_ros.protocol.transition import Bits
from clrl_ros.worlds.world import Policy, World

EVALUATION_SEEDS = 1_000_000
"""Added to a seed, so that a policy is not tested on the episodes that it was trained on."""

_REMEMBERED_BYTES = 20 << 20


def remembered(policy: Policy) -> Policy:
    """Ask a policy that neither changes nor draws at random about each situation only once."""
    if isinstance(policy, FrozenPolicy) and policy.learner.remembers():
        return policy
    answers: dict[bytes, int] = {}

    def answer(features: Bits, legal: Bits | None) -> int:
        key = features.tobytes() + (b'' if legal is None else legal.tobytes())
        if key not in answers:
            if len(answers) * (len(key) + 100) > _REMEMBERED_BYTES:
                answers.clear()
            answers[key] = policy(features, legal)
        return answers[key]

    return answer


def mean_figures(evaluations: Sequence[dict[str, float]]) -> dict[str, float]:
    """Average what `World.evaluate` gave for single episodes."""
    return {name: fmean(figures[name] for figures in evaluations) for name in evaluations[0]}


def evaluate_for(world: World, policy: Policy, steps: int) -> dict[str, float]:
    """Evaluate over as many whole episodes as it takes to make `steps` steps."""
    played, taken = [], 0.0
    while taken < steps:
        played.append(world.evaluate(policy, 1))
        taken += played[-1]['mean_steps']
    return mean_figures(played)
