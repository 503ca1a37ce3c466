"""A world seen through another order of the same names, such as a checkpoint's."""

from clrl_ros.protocol.reordering import Reordering
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Outcome
from clrl_ros.worlds.world import Policy, World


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
        order = self._order

        def in_the_worlds_order(features: Bits, legal: Bits | None) -> int:
            return order.source_action(policy(order.features(features), order.legal(legal)))

        return self._world.evaluate(in_the_worlds_order, episodes)
