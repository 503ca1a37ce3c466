"""The training loop without ROS."""

from collections.abc import Iterator

from clrl_ros.learning.learner import Learner
from clrl_ros.protocol.transition import Transition
from clrl_ros.worlds.world import World


def interact(learner: Learner, world: World) -> Iterator[Transition]:
    """Act and learn without end, yielding each transition once it is learned."""
    while True:
        now = world.reset()
        while not now.ended:
            action = learner.act(now.features, now.legal)
            after = world.step(action)
            transition = Transition.between(now, action, after)
            learner.learn(transition)
            yield transition
            now = after
