"""CPU time of the protocol and of checkpoints, as features, actions and steps grow tenfold."""

import tempfile
import time
from itertools import islice
from pathlib import Path
from timeit import Timer

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.serialization import deserialize_message, serialize_message

from clrl_ros import Schema, load_learner, make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.nodes.topics.messages import status
from clrl_ros.protocol.observation import (
    Observation,
    observation_values,
    parse_observation,
    parse_schema,
    schema_text,
)
from clrl_ros.protocol.transition import Outcome

SIZES = [(20, 4), (200, 4), (2_000, 4), (20_000, 4), (20, 40), (20, 400), (20, 4_000)]
STEPS = [1_000, 10_000, 100_000]


def seconds(work):
    timer = Timer(work, timer=time.process_time)
    count, _ = timer.autorange()
    return min(timer.repeat(3, count)) / count


def time_protocol(features, actions):
    """Half of the features are on, and half of the actions legal."""
    schema = Schema([f'sensor{n}.on' for n in range(features)], [f'go{n}' for n in range(actions)])
    active, legal = np.arange(features) % 2 == 0, np.arange(actions) % 2 == 0
    observation = Observation('run', 1, Outcome(active, legal=legal), applied=0)

    def there_and_back():
        sent = DiagnosticArray(status=[status('', observation_values(observation, schema))])
        parse_observation(deserialize_message(serialize_message(sent), DiagnosticArray), schema)

    return seconds(there_and_back), seconds(lambda: parse_schema(schema_text(schema, None)))


def time_checkpoint(learner, path):
    saving, loading = seconds(lambda: learner.save(path)), seconds(lambda: load_learner(path))
    return path.stat().st_size / 2**20, seconds(learner.snapshot), saving, loading


def main():
    print('features  actions  observation us  schema ms')
    for features, actions in SIZES:
        observation, schema = time_protocol(features, actions)
        print(f'{features:8} {actions:8} {observation * 1e6:15.0f} {schema * 1e3:10.2f}')
    print('\n   steps     MB  snapshot ms  save ms  load ms')
    world = make_world('chase')
    learner = make_learner('fitted_cl', world.schema)
    transitions = interact(learner, world)
    with tempfile.TemporaryDirectory() as folder:
        for steps in STEPS:
            for _ in islice(transitions, steps - learner.steps):
                pass
            size, *times = time_checkpoint(learner, Path(folder) / 'checkpoint.npz')
            print(f'{steps:8} {size:6.2f} ' + ' '.join(f'{1e3 * x:9.2f}' for x in times))


if __name__ == '__main__':
    main()
