"""A relay between the world's namespace and the learner's that drops, repeats and delays."""

import random
from collections import Counter

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from harness import values_of
from std_msgs.msg import String

from clrl_ros import Transition, make_learner
from clrl_ros.nodes.topics.messages import LATCHED, RELIABLE
from clrl_ros.protocol.observation import parse_observation

SHARE = 0.1


class Relay:
    """Each of the three faults meets a tenth of the messages."""

    def __init__(self, ros, source, target, rng):
        self.sent, self.delivered, self.faults, self.open = [], [], Counter(), True
        self._rng, self._held = rng, []
        self.publisher = ros.publisher(target, DiagnosticArray)
        ros.node.create_subscription(DiagnosticArray, source, self._take, RELIABLE)

    def _take(self, message):
        if not self.open:
            return
        self.sent.append(message)
        waits = {'dropped': [], 'repeated': [0, 0], 'delayed': [self._rng.randint(1, 8)], '': [0]}
        [fault] = self._rng.choices(list(waits), [SHARE] * 3 + [1 - 3 * SHARE])
        self.faults[fault or 'clean'] += 1
        self._held += [(len(self.sent) + wait, message) for wait in waits[fault]]
        for due, held in self._held:
            if due == len(self.sent):
                self.delivered.append(held)
                self.publisher.publish(held)
        self._held = [(due, held) for due, held in self._held if due > len(self.sent)]


def test_no_transition_is_miscredited_or_learned_twice(ros, full, fault_seed):
    rng = random.Random(fault_seed)
    ros.start('learner', 'far', algorithm='q')
    ros.start('grid_world', 'near', task='tic_tac_toe', seed=fault_seed)
    schemas = ros.node.create_publisher(String, 'far/schema', LATCHED)
    ros.node.create_subscription(String, 'near/schema', schemas.publish, LATCHED)
    observations = Relay(ros, 'near/observation', 'far/observation', rng)
    answers = Relay(ros, 'far/action', 'near/action', rng)

    def step_of(message):
        return int(values_of(message)['step'])

    ros.wait_until(lambda: answers.sent)
    steps = 3000 if full else 100
    ros.wait_until(lambda: step_of(observations.sent[-1]) >= steps, 60 + steps)
    observations.open = False
    assert observations.publisher.wait_for_all_acked()
    learner = ros.saved('far/learner')

    truth = {step_of(m): parse_observation(m, learner.schema) for m in observations.sent}
    expected, latest = make_learner('q', learner.schema), -2
    for step in map(step_of, observations.delivered):
        now = truth[step]
        if step == latest + 1 and now.applied is not None:
            expected.learn(Transition.between(truth[latest].outcome, now.applied, now.outcome))
        latest = max(latest, step)
    assert learner.steps == expected.steps > steps / 3
    for seen in (observation.outcome for observation in truth.values()):
        np.testing.assert_array_equal(learner.values(seen.features), expected.values(seen.features))
    print(f'{learner.steps} transitions, all right, under {observations.faults + answers.faults}')
