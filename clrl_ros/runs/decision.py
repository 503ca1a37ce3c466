"""Why the frozen policy prefers one action to the others, in one situation."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from clrl_ros.errors import listed
from clrl_ros.learning.explanation import Explanation
from clrl_ros.learning.learner import Learner, greedy
from clrl_ros.protocol.transition import Bits, Past, Sensed

_ACTIONS, _REASONS = 12, 8
_SMALLEST_SHARE = 0.01  # of the largest reason


@dataclass(frozen=True)
class Decision:
    """The greedy choice, against the `runner_up`: the next best legal action, if there is one."""

    explanation: Explanation
    values: dict[str, float]
    forbidden: list[str]
    runner_up: str | None
    reasons: dict[tuple[str, ...], float]
    """What each conjunction of detections adds to the margin. The empty one holds always."""

    @property
    def margin(self) -> float | None:
        """How much more the choice is worth than the runner-up."""
        if self.runner_up is None:
            return None
        return self.values[self.explanation.action] - self.values[self.runner_up]

    def as_dict(self) -> dict[str, Any]:
        """As JSON data."""
        return {
            **asdict(self.explanation),
            'values': self.values,
            'forbidden': self.forbidden,
            'runner_up': self.runner_up,
            'margin': self.margin,
            'reasons': [{'conditions': c, 'share': share} for c, share in self.reasons.items()],
        }

    def text(self, whole: bool = False) -> str:
        """In words; unless `whole`, with only the best actions and the largest reasons."""
        return '\n'.join([self._headline(), *self._reason_lines(whole), *self._value_lines(whole)])

    def _headline(self) -> str:
        action, note = self.explanation.action, self.explanation.note
        if self.runner_up is None:
            lead = 'the only legal action'
        elif self.margin:
            lead = f'a margin of {self.margin:.3g} over {self.runner_up}'
        else:
            lead = f'tied with {self.runner_up}'
        return f'{action}: value {self.values[action]:.4g}, {lead}' + f' ({note})' * bool(note)

    def _reason_lines(self, whole: bool) -> list[str]:
        shares = {' & '.join(c): share for c, share in self.reasons.items() if c and share}
        if not whole:
            least = _SMALLEST_SHARE * max(map(abs, shares.values()), default=0)
            shares = {c: x for c, x in list(shares.items())[:_REASONS] if abs(x) >= least}
        rest = (self.margin or 0) - sum(shares.values())
        if abs(rest) > 1e-6 * abs(self.explanation.value):
            shares['all else' if shares else 'whatever it senses'] = rest
        heading = f'what speaks for {self.explanation.action} (+) and for {self.runner_up} (-):'
        return [heading] * bool(shares) + [f'  {x:+10.3g}  {c}' for c, x in shares.items()]

    def _value_lines(self, whole: bool) -> list[str]:
        forbidden = set(self.forbidden)
        ranked = sorted(self.values, key=lambda name: (name in forbidden, -self.values[name]))
        shown = ranked if whole else ranked[:_ACTIONS]
        lines = [
            f'  {self.values[a]:10.4g}  {a}' + ' (forbidden)' * (a in forbidden) for a in shown
        ]
        if left_out := len(ranked) - len(shown):
            lines.append(f'  and {left_out:,} more')
            lines += [f'forbidden: {listed(self.forbidden)}'] * bool(forbidden)
        return ['the value of each action:', *lines]


def sensed_line(active: list[str], readings: dict[str, float], whole: bool = False) -> str:
    """The features that are on and the readings; unless `whole`, only the first of many."""
    names = [*active, *(f'{name}={number:.3g}' for name, number in readings.items())]
    return f'sensed: {(", ".join if whole else listed)(names) or "no feature is on"}'


def decide(
    learner: Learner, sensed: Sensed, legal: Bits | None = None, past: Past = ()
) -> Decision:
    """Set the views of the greedy action against those of the runner-up."""
    actions = learner.schema.actions
    allowed = np.ones(len(actions), bool) if legal is None or not legal.any() else legal
    values, explanation = learner.values(sensed, past), learner.explain(sensed, allowed, past)
    others = allowed & (np.arange(len(actions)) != learner.schema.action_index[explanation.action])
    runner_up = None
    reasons: dict[tuple[str, ...], float] = defaultdict(float)
    if others.any():
        rival = learner.explain(sensed, np.arange(len(actions)) == greedy(values, others), past)
        runner_up = rival.action
        for sign, views in ((1, explanation.views), (-1, rival.views)):
            for view in views:
                reasons[view.conditions] += sign * view.value
    return Decision(
        explanation,
        dict(zip(actions, values.tolist())),
        [name for name, is_legal in zip(actions, allowed) if not is_legal],
        runner_up,
        dict(sorted(reasons.items(), key=lambda reason: (not reason[0], -abs(reason[1])))),
    )
