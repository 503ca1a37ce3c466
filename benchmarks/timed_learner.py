"""The learner node of `nodes.py latency`. It prints the milliseconds that each answer took.

They run from when DDS received the observation, so they include any wait for the node's thread.
"""

import sys
import time
from functools import wraps

from clrl_ros.nodes.learner import LearnerNode
from clrl_ros.nodes.startup.process import run_node


class TimedLearner(LearnerNode):
    def __init__(self, **options):
        self.received_at, self.delays = 0, []
        super().__init__(**options)

    def create_subscription(self, kind, topic, callback, qos):
        @wraps(lambda message, info: None)  # The signature for which rclpy adds the info.
        def note_arrival(*arguments):
            message, info = arguments if len(arguments) == 2 else arguments[0]
            self.received_at = info['received_timestamp']
            callback(message)

        return super().create_subscription(kind, topic, note_arrival, qos)

    def _answer(self, responder, observation):
        super()._answer(responder, observation)
        if observation.step > 0 and observation.needs_answer:
            self.delays.append((time.time_ns() - self.received_at) / 1e6)

    def destroy_node(self):
        super().destroy_node()
        print(self.delays)


if __name__ == '__main__':
    sys.exit(run_node(TimedLearner))
