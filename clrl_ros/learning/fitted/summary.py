"""What a policy amounts to on the stored experience: relevance degrees, and rules."""

from collections.abc import Iterator

import numpy as np

from clrl_ros.learning.explanation import View
from clrl_ros.learning.fitted.experience import Batch
from clrl_ros.learning.fitted.keys import crossed
from clrl_ros.learning.fitted.policy import Policy
from clrl_ros.learning.fitted.reading import CONTEXT, MAX_CONTEXTS
from clrl_ros.learning.transition import Floats, Ints

SAMPLE = 200
RULE_SAMPLE = 5_000
RELEVANT = 0.1
MAX_RULES = 500


def _contexts(batch: Batch, size: int) -> Iterator[tuple[str, Ints]]:
    """Each context of the schema, with up to `size` of its records, spread evenly over time."""
    bits = batch.observations[batch.schema.context_bits, : batch.size]
    cells = np.zeros(batch.size, np.intp)
    for bit in bits:
        cells = crossed(cells, bit)
    for cell in np.argsort(-np.bincount(cells), kind='stable')[: 4 * MAX_CONTEXTS]:
        rows = np.flatnonzero(cells == cell)
        yield batch.schema.context_label(bits[:, rows[0]] > 0), rows[:: -(-len(rows) // size)]


def relevance(policy: Policy, batch: Batch, rng: np.random.Generator) -> dict[str, dict[str, float]]:
    """The value lost by choosing with one group scrambled, over that lost with all scrambled."""
    schema, used = batch.schema, policy.reader.bits
    contexts = dict(_contexts(batch, SAMPLE))
    rows = np.concatenate(list(contexts.values()))
    donors = np.concatenate([rng.permutation(sample) for sample in contexts.values()])
    context = np.repeat(np.arange(len(contexts)), [len(sample) for sample in contexts.values()])
    bits, others = (batch.observations[np.ix_(used, sample)].T for sample in (rows, donors))
    illegal = np.where(batch.legal('legal', rows), 0, -np.inf)
    values = policy.values(bits) + illegal

    def loss(scrambled: np.ndarray) -> Floats:
        choices = (policy.values(np.where(scrambled, others, bits)) + illegal).argmax(1)
        return np.bincount(context, values.max(1) - values[np.arange(len(rows)), choices])

    total = loss(~np.isin(used, schema.context_bits))
    seen = np.zeros(len(schema.features), bool)
    seen[used] = True
    degrees = {
        group: np.divide(loss(np.isin(used, members)), total, out=np.zeros_like(total), where=total > 0)
        for group, members in sorted(schema.sensor_groups.items())
        if seen[members].any()
    }
    return {
        label: {group: min(float(row[index]), 1.0) for group, row in degrees.items() if row[index] > 0}
        for index, label in sorted(enumerate(contexts), key=lambda item: item[1])
    }


def rules(policy: Policy, batch: Batch, degrees: dict[str, dict[str, float]]) -> list[View]:
    """The usual greedy action for each combination of the relevant variables, commonest first.

    A rule's confidence is the share of its situations in which the policy takes that action.
    """
    schema, reader, lexicon = batch.schema, policy.reader, policy.lexicon
    found = []
    for label, rows in _contexts(batch, RULE_SAMPLE):
        groups = [group for group, degree in degrees.get(label, {}).items() if degree >= RELEVANT]
        relevant = {bit for group in groups for bit in schema.groups[group].tolist()}
        bits = batch.observations[np.ix_(reader.bits, rows)].T
        columns = dict(zip(reader.names, reader.read(bits).T.astype(np.intp), strict=True))
        values = np.where(batch.legal('legal', rows), policy.values(bits), -np.inf)
        for context in np.unique(columns[CONTEXT]).tolist():
            used = policy.grids[context - len(policy.means)].variables
            names = [name for name in used if relevant.intersection(lexicon.variables[name].bits)]
            names = list(dict.fromkeys([*lexicon.resolve([CONTEXT], context), *names]))
            inside = np.flatnonzero(columns[CONTEXT] == context)
            cells = np.zeros(len(inside), np.intp)
            for name in names:
                cells = crossed(cells, columns[name][inside])
            for cell in np.argsort(-np.bincount(cells), kind='stable')[:MAX_RULES]:
                members = inside[cells == cell]
                choices = values[members].argmax(1)
                action = np.bincount(choices).argmax()
                chosen = values[members[choices == action], action]
                labels = [lexicon.variables[name].labels[columns[name][members[0]]] for name in names]
                conditions = tuple(condition for label in labels for condition in label)
                share = len(chosen) / len(members)
                rule = View(conditions, schema.actions[action], float(chosen.mean()), None, share)
                found.append((len(members) / len(rows), rule))
    return [rule for _, rule in sorted(found, key=lambda item: -item[0])][:MAX_RULES]
