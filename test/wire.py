"""A test's stand-in for a world: it writes the protocol's messages by hand."""

import json
from itertools import islice

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from harness import values_of
from std_msgs.msg import String

from clrl_ros import load_learner, make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.nodes.topics.messages import LATCHED, status

SCHEMA = {'features': ['on', 'off'], 'actions': ['go', 'stay'], 'context': [], 'period': None}


def assert_same(learner, other):
    np.testing.assert_equal(vars(learner.snapshot()), vars(other.snapshot()))


def assert_same_as_without_ros(checkpoint, task, algorithm, seed, steps):
    world = make_world(task, seed)
    learner = make_learner(algorithm, world.schema, seed)
    list(islice(interact(learner, world), steps))
    assert_same(load_learner(checkpoint), learner)


class Wire:
    def __init__(self, ros, **schema):
        self.ros, self.step = ros, -1
        self.answers = ros.listen('action', DiagnosticArray)
        self.schemas = ros.node.create_publisher(String, 'schema', LATCHED)
        self.observations = ros.node.create_publisher(DiagnosticArray, 'observation', 1000)
        self.announce(**schema)

    def announce(self, **schema):
        self.schemas.publish(String(data=json.dumps(SCHEMA | schema)))

    def send(self, **values):
        """Publish the next observation, which by default rewards `go` with 1."""
        self.step += 1
        usual = {'run': 'test', 'step': str(self.step), 'active': 'on', 'applied': 'go'}
        values = usual | {'reward': '1'} | values
        given = {key: value for key, value in values.items() if value is not None}
        message = DiagnosticArray(status=[status('observation', given)])
        self.observations.publish(message)
        return message

    def answer_to(self, message):
        asked = values_of(message)
        for answer in map(values_of, reversed(self.answers)):
            if (answer['run'], answer['step']) == (asked['run'], asked['step']):
                return answer['action']
        return None

    def ask(self, **values):
        """Publish the next observation, repeat it until it is answered, and return the action."""
        message = self.send(**values)
        repeat = self.ros.node.create_timer(0.1, lambda: self.observations.publish(message))
        action = self.ros.wait_until(lambda: self.answer_to(message))
        self.ros.node.destroy_timer(repeat)
        return action
