"""Measure what docs/fitted_cl.md says of relevance, rewiring, rules and cost."""

import argparse
import resource
import time
from collections import deque
from itertools import islice, permutations

import numpy as np
from scipy.stats import spearmanr

from benchmarks.rule_follower import RuleFollower
from benchmarks.scorecard.rows import ROWS
from clrl_ros import make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.learning.learner import FrozenPolicy
from clrl_ros.protocol.names import group_of

REWIRINGS = ('chase', 6_000, [3, 6, 0, 5, 7, 1, 2, 4]), ('rover', 1_500, [4, 3, 2, 1, 0])
CLEAR = 0.2
"""Two groups differ clearly if their scores do by this share of the policy's gain over random."""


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
        for until in 10_000, 30_000:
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


def scrambling(seeds):
    """Each group's degree beside what the frozen policy really loses with that group scrambled."""
    for name, steps in ('rover', 2_000), ('go2', 1_200):
        agreements, in_order = [], []
        for seed in seeds:
            learner, train = start(ROWS[name].make(seed), seed)
            recent, degrees = train(steps), learner.relevance_table()['all']
            policies = (Scrambled(learner, group, recent) for group in degrees)
            scores = [score(name, policy) for policy in policies]
            agreements.append(spearmanr(list(degrees.values()), -np.array(scores)).statistic)
            clear = CLEAR * (score(name, learner.policy()) - score(name, None))
            pairs = permutations(zip(degrees.values(), scores), 2)
            in_order += [one[0] > other[0] for one, other in pairs if other[1] - one[1] > clear]
            shown = (f'{group} {x:.2f} ({y:.3g})' for (group, x), y in zip(degrees.items(), scores))
            print(f'{name}, seed {seed}, degree (score):', *shown, flush=True)
        middle, worst = np.median(agreements), min(agreements)
        print(f'{name}: rank correlation, median {middle:.2f}, worst {worst:.2f}', flush=True)
        print(f'{name}: {sum(in_order)} of {len(in_order)} clear pairs in order', flush=True)


class Scrambled(FrozenPolicy):
    """Senses one group as it was at a random one of some steps."""

    def __init__(self, learner, group, steps):
        super().__init__(learner)
        self._steps, self._rng = steps, np.random.default_rng(0)
        self._is_scrambled = [group_of(name) == group for name in learner.schema.sensed]

    def __call__(self, features, legal=None):
        other = self._steps[self._rng.integers(len(self._steps))].features
        return super().__call__(np.where(self._is_scrambled, other, features), legal)


def rewiring(seeds):
    """The steps to meet the scorecard's goal again, after the actions are permuted."""
    for name, before, wiring in REWIRINGS:
        row, needed = ROWS[name], []
        for seed in seeds:
            world = row.make(seed)
            learner, train = start(world, seed)
            train(before)
            rewired(world, wiring)
            for more in (int(before / 6 * 1.25**check) for check in range(18)):
                train(before + more)
                test = rewired(row.make(9_999), wiring)
                figures = row.goal.measure(test, learner.policy(), row.episodes)
                if row.goal.shortfall(figures[row.goal.figure]) <= 0:
                    break
            else:
                more = np.inf
            needed.append(more)
        summary(f'{name}: steps to recover', needed)


def rewired(world, wiring):
    world.step = lambda action, step=world.step: step(wiring[action])
    return world


def rules(seeds):
    """What a robot that follows only the printed rules keeps of the policy's gain over random."""
    for name, steps in ('chase', 3_000), ('rover', 2_000), ('go2', 1_200):
        shares = []
        for seed in seeds:
            learner, train = start(ROWS[name].make(seed), seed)
            train(steps)
            policies = RuleFollower(learner), learner.policy(), None
            printed, frozen, random = (score(name, policy) for policy in policies)
            shares.append((printed - random) / (frozen - random))
        print(f'{name}: median {np.median(shares):.0%}, worst {min(shares):.0%}', flush=True)


def score(name, policy):
    """The figure that the scorecard judges a row by."""
    row = ROWS[name]
    world = row.make(9_999)
    policy = policy or world.references()['random']
    return world.evaluate(policy, min(row.episodes, 60))[row.goal.figure]


def cost(seeds):
    """The time of an answer to a new observation, that of a step with its refits, and memory."""
    for name, steps in ('chase', 5_000), ('chase_coins', 5_000), ('rover', 3_000), ('go2', 1_200):
        world = ROWS[name].make(seeds[0])
        learner, answers = make_learner('fitted_cl', world.schema, seeds[0]), []

        def timed(*situation, act=learner.act, answers=answers):
            began = time.thread_time()
            action = act(*situation)
            answers.append(time.thread_time() - began)
            return action

        learner.act = timed
        began = time.process_time()
        deque(islice(interact(learner, world), steps), 0)
        step = (time.process_time() - began) / steps
        print(
            f'{name}: answer p99 {np.quantile(answers, 0.99) * 1e3:.2f} ms, '
            f'a step {step * 1e3:.1f} ms, peak {peak_megabytes():.0f} MB',
            flush=True,
        )


def soak(seeds):
    """Memory over a million steps with 1,000 coin flips."""
    _, train = start(make_world('chase', seeds[0], noise=1_000), seeds[0])
    for until in range(200_000, 1_000_001, 200_000):
        train(until)
        print(f'step {until:,}: peak {peak_megabytes():.0f} MB', flush=True)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == '__main__':
    measures = {one.__name__: one for one in (relevance, scrambling, rewiring, rules, cost, soak)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('measure', choices=measures)
    parser.add_argument('--seeds', type=int, default=5, help='how many, counting from 9001')
    args = parser.parse_args()
    measures[args.measure](range(9001, 9001 + args.seeds))
