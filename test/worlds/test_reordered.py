import numpy as np

from clrl_ros import Schema
from clrl_ros.experiments.tasks import make_world
from clrl_ros.worlds.reordered import in_order_of


def test_a_policy_that_goes_by_names_fares_the_same_in_any_order():
    def results(order):
        world = make_world('tic_tac_toe', opponent='random')
        schema = Schema(order(world.schema.features), order(world.schema.actions))

        def policy(features, legal):
            allowed = [schema.actions[index] for index in np.flatnonzero(legal)]
            return schema.action_index[
                (min if 'r1c2=O' in schema.active(features) else max)(allowed)
            ]

        world = in_order_of(schema, world)
        return world.evaluate(policy), [world.play(policy)[:2] for _ in range(20)]

    assert results(list) == results(lambda names: names[4:] + names[:4])
