"""CPU time of `act` plus `learn` for the papers' learners: python -m benchmarks.paper_learners"""

import statistics
import time
from itertools import islice

from clrl_ros import make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact

CASES = [
    ('cl', 'tic_tac_toe', 150),
    ('cl', 'chase', 150),
    ('biased_q', 'chase', 50),
    ('q', 'chase', 50),
]
SEEDS = range(100, 103)
WARM_UP, STEPS = 12_000, 5_000


def measure(algorithm, task, seed):
    """Record a run, then time a copy of its learner on those steps, with no world in the loop."""
    world = make_world(task, seed)
    learner, twin = (make_learner(algorithm, world.schema, seed) for _ in range(2))
    run = interact(learner, world)
    for _ in islice(run, WARM_UP):
        pass
    twin.restore(learner.snapshot())
    steps = list(islice(run, STEPS + 1))
    situations = [
        (step, None if before.terminated else before.next_legal)
        for before, step in zip(steps, steps[1:])
    ]
    started = time.process_time()
    for step, legal in situations:
        twin.act(step.features, legal)
        twin.learn(step)
    views = max(map(len, getattr(twin, 'contexts', {}).values()), default=0)
    return (time.process_time() - started) / STEPS * 1e6, views


def main():
    print('| Learner | Task | Views in a context | Median µs | Worst µs | Target µs |')
    print('|---|---|---|---|---|---|')
    for algorithm, task, target in CASES:
        times, views = zip(*(measure(algorithm, task, seed) for seed in SEEDS))
        figures = f'{max(views) or ""} | {statistics.median(times):.0f} | {max(times):.0f}'
        print(f'| `{algorithm}` | `{task}` | {figures} | {target} |')


if __name__ == '__main__':
    main()
