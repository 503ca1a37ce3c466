"""A world seen through another order of the same names, such as a checkpoint's."""

from dataclasses import dataclass

from clrl_ros.protocol.reordering import Reordering
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Outcome, Sensed
from clrl_ros.worlds.world import Policy, World, start_episode


def in_order_of(schema: Schema, world: World) -> World:
    """The world with its features and actions in the schema's order."""
    return world if world.schema == schema else _Reordered(world, schema)


class _Reordered(World):
    def __init__(self, world: World, schema: Schema) -> None:
        super().__init__(world.settings, world.seed)
        self.schema, self._world = schema, world
        self.evaluation_episodes = world.evaluation_episodes
        self._order = Reordering(world.schema, schema)

    def reset(self) -> Outcome:
        return self._order.outcome(self._world.reset())

    def step(self, action: int) -> Outcome:
        return self._order.outcome(self._world.step(self._order.source_action(action)))

    def evaluate(self, policy: Policy, episodes: int | None = None) -> dict[str, float]:
        return self._world.evaluate(_InTheWorldsOrder(policy, self._order), episodes)


@dataclass
class _InTheWorldsOrder:
    policy: Policy
    order: Reordering

    def reset(self) -> None:
        start_episode(self.policy)

    def __call__(self, features: Sensed, legal: Bits | None) -> int:
        order = self.order
        return order.source_action(self.policy(order.features(features), order.legal(legal)))
