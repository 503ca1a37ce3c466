"""The relevance degree of each group: how much of the policy's worth depends on it."""

import numpy as np

from clrl_ros.learning.fitted.experience import Batch
from clrl_ros.learning.fitted.policy import ViewValues
from clrl_ros.protocol.names import group_of
from clrl_ros.protocol.transition import Bits, Floats

SAMPLE = 200


def relevance(
    policy: ViewValues, batch: Batch, rng: np.random.Generator
) -> dict[str, dict[str, float]]:
    """The value lost by choosing with one group scrambled, over that lost with all scrambled.

    To scramble is to take a group's features from another moment in the same context.
    """
    schema, used, samples = batch.schema, policy.reader.bits, batch.samples(SAMPLE)
    rows = np.concatenate(list(samples.values()))
    donors = np.concatenate([rng.permutation(sample) for sample in samples.values()])
    context = np.repeat(np.arange(len(samples)), [len(sample) for sample in samples.values()])
    bits, others = (batch.observations[np.ix_(used, sample)].T for sample in (rows, donors))
    barred = np.where(batch.legal('legal', rows), 0, -np.inf)
    values = policy.values(bits) + barred
    regrets = values.max(1, keepdims=True) - values

    def loss(scrambled: Bits) -> Floats:
        choices = (policy.values(np.where(scrambled, others, bits)) + barred).argmax(1)
        return np.bincount(context, regrets[np.arange(len(rows)), choices]).astype(float)

    total = loss(~np.isin(used, schema.context_bits))
    groups = np.array([group_of(schema.features[bit]) for bit in used])
    table: dict[str, dict[str, float]] = {label: {} for label in samples}
    for group in sorted(set(groups.tolist()) - set(schema.context)):
        for label, lost, most in zip(samples, loss(groups == group).tolist(), total.tolist()):
            if lost > 0 and most > 0:
                table[label][group] = min(lost / most, 1.0)
    return table
