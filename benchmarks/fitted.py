"""Measure what docs/fitted_cl.md says of relevance, rewiring, the probe tasks and long runs."""

import argparse
import resource
import sys
import time
from collections import deque
from itertools import islice
from pathlib import Path

import numpy as np

from clrl_ros import make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact

GOOD = 14.78
WIRING = [3, 6, 0, 5, 7, 1, 2, 4]


def start(world, seed):
    """A learner, and a function that trains it up to a step."""
    learner = make_learner('fitted_cl', world.schema, seed)
    steps = interact(learner, world)
    return learner, lambda until: deque(islice(steps, until - learner.steps), 500)


def chase_steps(policy, **settings):
    """Mean steps an episode; a policy that is far off is not played for long."""
    world = make_world('chase', 9_999, **settings)
    rough = world.evaluate(policy, 5)['mean_steps']
    return rough if rough > 40 else world.evaluate(policy, 600)['mean_steps']


def summary(name, steps):
    print(f'{name}: median {np.median(steps):,.0f}, worst {max(steps):,.0f}', flush=True)


def relevance(seeds):
    """The chase with 30 distractor balls."""
    for seed in seeds:
        learner, train = start(make_world('chase', seed, balls=33), seed)
        for until in 10_000, 100_000:
            recent, rng = train(until), np.random.default_rng(seed)

            def plain(features, legal, learner=learner):
                return learner.act(features, explore=False)

            def scrambled(features, legal, learner=learner, recent=recent, rng=rng):
                other, mixed = recent[rng.integers(len(recent))].features, features.copy()
                for group, degree in learner.relevance(features).items():
                    bits = learner.schema.groups[group]
                    mixed[bits] = (other if degree <= 0.1 else features)[bits]
                return plain(mixed, legal)

            table = list(learner.relevance_table().values())
            target = min(row.pop(f'ball{stage}') for stage, row in enumerate(table, 1))
            print(
                f'seed {seed} at {until:,}: lowest target {target:.2f}, highest other '
                f'{max(max(row.values()) for row in table):.2f}, steps '
                f'{chase_steps(plain, balls=33):.1f}, scrambled '
                f'{chase_steps(scrambled, balls=33):.1f}',
                flush=True,
            )


def rewiring(seeds):
    """Steps to recover when the actions are permuted after 20,000."""
    needed = []
    for seed in seeds:
        world = make_world('chase', seed)
        learner, train = start(world, seed)
        train(20_000)
        world.step = lambda action, step=world.step: step(WIRING[action])

        def policy(features, legal, learner=learner):
            return WIRING[learner.act(features, explore=False)]

        more = 1_000
        while train(20_000 + more) and more < 60_000 and chase_steps(policy) > GOOD:
            more = int(1.15 * more)
        needed.append(more)
    summary('steps to recover', needed)


def probes(seeds):
    """Steps to 90% of the way from random actions to the scripted best."""
    sys.path.append(str(Path(__file__).parents[1] / 'test'))
    from probe_tasks import PROBES, score

    for name, probe in PROBES.items():
        needed = []
        for seed in seeds:
            (learner, train), until = start(probe(seed), seed), 100
            while train(until) and until < 50_000 and score(probe, learner) < 0.9:
                until = int(1.5 * until)
            needed.append(until)
        summary(name, needed)


def cost(seeds):
    """The time of `act`, then memory and CPU time over a million steps with 1,000 coin flips."""
    for noise, last in (0, 10_000), (1_000, 1_000_000):
        learner, train = start(make_world('chase', seeds[0], noise=noise), seeds[0])
        for until in np.linspace(0, last, 6, dtype=int)[1:].tolist():
            began = time.process_time()
            recent = train(until)
            step = (time.process_time() - began) / (last / 5)
            began = time.process_time()
            for transition in recent:
                learner.act(transition.features)
            act = (time.process_time() - began) / len(recent)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f'{len(learner.schema.features):,} features, step {until:,}: act {act * 1e6:.0f} '
                f'µs, all of a step {step * 1e6:.0f} µs, peak {peak:.0f} MB',
                flush=True,
            )


if __name__ == '__main__':
    measures = {measure.__name__: measure for measure in (relevance, rewiring, probes, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('measure', choices=measures)
    parser.add_argument('--seeds', type=int, default=5, help='how many, counting from 3001')
    args = parser.parse_args()
    measures[args.measure](range(3001, 3001 + args.seeds))
