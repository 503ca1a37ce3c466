"""One learner on one task with one seed."""

import statistics
import time
from collections.abc import Callable
from functools import partial

from clrl_ros import make_learner
from clrl_ros.experiments.evaluation import EVALUATION_SEEDS, frozen
from clrl_ros.experiments.examiner import Examiner, Goal, Schedule
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.worlds.world import World


def race(cell: dict) -> dict:
    """Train until the goal or the cap. A peer is imported only when it has a trial to run."""
    algorithm, settings, seed = cell['algorithm'], cell['settings'], cell['seed']
    worlds = partial(make_world, cell['task'], **cell['task_settings'])
    test_world = worlds(EVALUATION_SEEDS + seed)
    examiner = Examiner(test_world, Schedule(**cell['schedule']), Goal(**cell['goal']))
    if algorithm in ('dqn', 'ppo'):
        from benchmarks.peers import sb3

        answer = sb3.train(algorithm, settings, seed, worlds, examiner)
    else:
        answer = _train(algorithm, settings, seed, worlds(seed), examiner)
    return {**examiner.result(), 'answer_seconds': _latency(answer, test_world)}


def _train(algorithm: str, settings: dict, seed: int, world: World, examiner: Examiner) -> Callable:
    if algorithm == 'xcsf':
        from benchmarks.peers.classifier_system import ClassifierSystem

        learner = ClassifierSystem(world.schema, seed, **settings)
    else:
        learner = make_learner(algorithm, world.schema, seed, **settings)
    policy = frozen(learner)
    examiner.start()
    for transition in interact(learner, world):
        examiner.count(transition.ended)
        if examiner.finished(policy):
            break
    return policy


def _latency(answer: Callable, world: World) -> float:
    """Return the median seconds of the library's own call for one greedy action."""
    seconds = []
    for start in [world.reset() for _ in range(20)] * 10:
        started = time.perf_counter()
        answer(start.features, start.legal)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)
