"""Concurrent biased Q-learning (Luo, Bell and McCollum). Equation 3 is in `q`."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from clrl_ros.learning.checkpoint import Arrays
from clrl_ros.learning.papers.q import TableSettings, TabularQ
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats, Ints, Transition
from clrl_ros.settings import setting

UNBIASED = 0
Degrees = TypeVar('Degrees', float, Floats)


def greedy_policies(q: Floats) -> Floats:
    """Equation 1: the chance of each action for each row of values, with ties shared evenly."""
    best = (np.maximum.reduce(q, 1) == q.T).astype(float)
    return (best / np.add.reduce(best)).T


def is_relevant(degree: float, omega: float) -> bool:
    """Equation 2."""
    return degree > omega


def match_trace(unbiased: Floats, biased: Floats) -> Floats:
    """Equation 4: the chance that each biased policy takes the unbiased policy's action."""
    return biased.dot(unbiased)


def contribution(before: Floats, trace: Floats, decisions: int, window: int) -> Floats:
    """Equation 5: the sum of the traces, which fades once it holds `window` decisions."""
    return trace + (before if decisions < window else before * (1 - 1 / window))


def relevance_degree(contributions: Degrees, decisions: int) -> Degrees:
    """Equation 6."""
    return contributions / max(decisions, 1)


@dataclass(frozen=True)
class BiasedQSettings(TableSettings):
    """The paper gives no values; these are ours."""

    alpha: float = setting(0.02, 'Learning rate of every thread.', 0, 1)
    omega: float = setting(0.2, 'Degree above which a group is relevant.', 0, 1)
    window: int = setting(500, 'Decisions in a context that a degree averages.', 1, 10**9)
    control: bool = setting(True, 'Let the most relevant thread act.')
    handover: int = setting(
        100, 'Mean tries an action after which the unbiased thread acts in a state.', 1, 10**9
    )


@dataclass
class _Tally:
    """The contribution of each group in one context, and the thread that they elect."""

    contributions: Floats
    decisions: int = 0
    leader: int = UNBIASED


class BiasedQ(TabularQ):
    """Thread 0 sees everything; each other thread sees the context and one group."""

    algorithm = 'biased_q'
    settings_type = BiasedQSettings

    def __init__(self, schema: Schema, settings: BiasedQSettings, seed: int) -> None:
        super().__init__(schema, settings, seed)
        self._tallies: dict[bytes, _Tally] = {}
        self._unseen = _Tally(np.zeros(len(schema.sensor_groups)))
        # A transition says what is legal only in the situation that follows it.
        self._restricted: tuple[bytes, Bits] | None = None

    def _scopes(self) -> list[Ints]:
        context, groups = self.schema.context_bits, self.schema.sensor_groups.values()
        return [*super()._scopes(), *(np.concatenate([context, bits]) for bits in groups)]

    def _acting_thread(self, features: Bits, rows: list[int]) -> int:
        leader = self._tallies.get(self._context(features), self._unseen).leader
        return UNBIASED if leader == UNBIASED or self._is_mature(rows[UNBIASED]) else leader

    def _is_mature(self, row: int) -> bool:
        tries = self.table.visits[row].tolist()
        return bool(sum(tries) >= self.settings.handover * len(tries))

    def _is_rule(self, row: int, thread: int, seen: Bits) -> bool:
        if thread == UNBIASED:
            return self._acting_thread(seen, [row]) == UNBIASED
        context = seen[: len(self.schema.context_bits)].tobytes()
        return thread == self._tallies.get(context, self._unseen).leader

    def _learning_rate(self, visits: Ints) -> float:
        return float(self.settings.alpha)

    def _compare_policies(self, context: bytes, rows: Ints, transition: Transition) -> None:
        q, legal = self.table.q.take(rows, 0), transition.next_legal
        if self._restricted and self._restricted[0] == transition.features.tobytes():
            q = q.compress(self._restricted[1], 1)
        self._restricted = (
            None if legal is None else (transition.next_features.tobytes(), legal.copy())
        )
        old, window = self._tallies.setdefault(context, self._unseen), self.settings.window
        if len(set(q[UNBIASED].tolist())) > 1:  # With no preference, there is nothing to match.
            policies = greedy_policies(q)
            trace = match_trace(policies[UNBIASED], policies[1:])
            self._tallies[context] = self._tally(
                contribution(old.contributions, trace, old.decisions, window),
                min(old.decisions + 1, window),
            )

    def _tally(self, contributions: Floats, decisions: int) -> _Tally:
        if self.settings.control and len(contributions):
            best = int(contributions.argmax())
            degree = relevance_degree(contributions.item(best), decisions)
            if is_relevant(degree, self.settings.omega):
                return _Tally(contributions, decisions, best + 1)
        return _Tally(contributions, decisions)

    def _degrees(self, context: bytes) -> dict[str, float]:
        tally = self._tallies.get(context, self._unseen)
        degrees = relevance_degree(tally.contributions, tally.decisions).clip(0, 1)
        return dict(zip(self.schema.sensor_groups, degrees.tolist()))

    def _state(self) -> Arrays:
        situation, legal = self._restricted or (b'', np.zeros(0, bool))
        return {
            **super()._state(),
            'contributions': np.array([tally.contributions for tally in self._tallies.values()]),
            'decisions': np.array([tally.decisions for tally in self._tallies.values()]),
            'situation': np.frombuffer(situation, bool),
            'legal': legal,
        }

    def _restore(self, arrays: Arrays) -> None:
        super()._restore(arrays)
        count, window = len(self._contexts), self.settings.window
        sums = arrays['contributions'].astype(float).reshape(count, len(self.schema.sensor_groups))
        decisions = arrays['decisions'].reshape(count).tolist()
        # The window may be shorter than the one that the checkpoint was made with.
        self._tallies = {
            context: self._tally(contributions * (window / max(n, window)), min(n, window))
            for context, contributions, n in zip(self._contexts, sums, decisions)
        }
        if arrays['situation'].size:
            legal = arrays['legal'].astype(bool).reshape(len(self.schema.actions))
            self._restricted = arrays['situation'].tobytes(), legal
