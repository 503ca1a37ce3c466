"""Translating between two schemas that have the same names in different orders."""

import numpy as np

from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Outcome, Sensed, Transition


class Reordering:
    """Takes what is in the order of `source`, such as a world's, to that of `target`."""

    def __init__(self, source: Schema, target: Schema) -> None:
        self._features = np.array([source.sensed_index[name] for name in target.sensed])
        self._actions = np.array([source.action_index[name] for name in target.actions])
        self._target_actions = np.argsort(self._actions)

    def features(self, features: Sensed) -> Sensed:
        """Reorder an array of features and readings."""
        return features[self._features]

    def legal(self, legal: Bits | None) -> Bits | None:
        """Reorder a mask of actions."""
        return None if legal is None else legal[self._actions]

    def source_action(self, action: int) -> int:
        """The source's index of one of the target's actions."""
        return int(self._actions[action])

    def outcome(self, outcome: Outcome) -> Outcome:
        """Reorder an outcome."""
        return outcome._replace(
            features=self.features(outcome.features),
            legal=self.legal(outcome.legal),
            advice=self._advice(outcome.advice),
        )

    def transition(self, transition: Transition) -> Transition:
        """Reorder a transition."""
        return transition._replace(
            features=self.features(transition.features),
            action=int(self._target_actions[transition.action]),
            next_features=self.features(transition.next_features),
            next_legal=self.legal(transition.next_legal),
            advice=self._advice(transition.advice),
        )

    def _advice(self, action: int | None) -> int | None:
        return None if action is None else int(self._target_actions[action])
