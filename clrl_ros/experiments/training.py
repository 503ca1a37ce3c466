"""The training loop without ROS."""

from collections.abc import Iterator

from clrl_ros.learning.learner import Learner
from clrl_ros.protocol.logged_step import EXPLORING, TRIAL, LoggedStep
from clrl_ros.protocol.transition import Transition
from clrl_ros.worlds.world import World


def interact(learner: Learner, world: World) -> Iterator[Transition]:
    """Act and learn without end, yielding each transition once it is learned."""
    return (step.transition for step in training_steps(learner, world))


def training_steps(learner: Learner, world: World) -> Iterator[LoggedStep]:
    """As `interact`, with all that a run records of each step."""
    while True:
        now, follows = world.reset(), False
        while not now.ended:
            action = learner.act(now.features, now.legal)
            chooser = TRIAL if learner.is_showing_frozen_policy else EXPLORING
            after = world.step(action)
            transition = Transition.between(now, action, after)
            learner.learn(transition)
            yield LoggedStep(transition, chooser, now.legal, after.result, follows)
            now, follows = after, True
