"""A world seen through another order of the same names, such as a checkpoint's."""

import numpy as np

from clrl_ros.learning.schema import Schema
from clrl_ros.learning.transition import Bits
from clrl_ros.worlds.world import Outcome, Policy, World


def in_order_of(schema: Schema, world: World) -> World:
    """The world with its features and actions in the schema's order."""
    return world if world.schema == schema else _Reordered(world, schema)


class _Reordered(World):
    def __init__(self, world: World, schema: Schema) -> None:
        super().__init__(world.settings, world.seed)
        self.schema, self._world = schema, world
        self.evaluation_episodes = world.evaluation_episodes
        self._features = np.array([world.schema.feature_index[name] for name in schema.features])
        self._actions = np.array([world.schema.action_index[name] for name in schema.actions])

    def reset(self) -> Outcome:
        return self._outcome(self._world.reset())

    def step(self, action: int) -> Outcome:
        return self._outcome(self._world.step(int(self._actions[action])))

    def evaluate(self, policy: Policy, episodes: int | None = None) -> dict[str, float]:
        return self._world.evaluate(
            lambda *situation: int(self._actions[policy(*self._situation(*situation))]), episodes
        )

    def _situation(self, features: Bits, legal: Bits | None) -> tuple[Bits, Bits | None]:
        return features[self._features], None if legal is None else legal[self._actions]

    def _outcome(self, outcome: Outcome) -> Outcome:
        features, legal = self._situation(outcome.features, outcome.legal)
        return outcome._replace(features=features, legal=legal)
