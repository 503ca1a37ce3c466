"""Learn rover_goal, rover_ball and go2_gait over real topics, and measure the frozen policies.

Run `python -m benchmarks.robot_tasks`. The simulator, the bridge and the learner are three
processes in lock-step. Learning is frozen just before the task's minutes of robot time are over,
and the episodes that follow are the test. The exit code is 1 if a median misses its goal.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray

from benchmarks.seed_table import parse_choice, show_seeds
from clrl_ros.experiments.evaluation import EVALUATION_SEEDS
from clrl_ros.experiments.tasks import make_world, task_entry
from clrl_ros.nodes.simulation.system import node_parameters

sys.path.append(str(Path(__file__).resolve().parents[1] / 'test'))
from harness import Ros, seconds_of, values_of

PATIENCE = 1800
MARGIN = 4
"""Seconds of robot time that are left for the learner to hear that it is frozen."""
BALLS = {'stage=1': 'red', 'stage=2': 'green', 'stage=3': 'blue'}


class Trial(NamedTuple):
    minutes: float
    episodes: int
    goals: dict[str, float]
    """The least median of each figure."""


TRIALS = {
    'rover_goal': Trial(12, 50, {'success': 0.9}),
    'rover_ball': Trial(30, 20, {'success': 0.9, 'right ball first': 3}),
    'go2_gait': Trial(5, 10, {'share of trot': 0.7}),
}


class Episodes:
    """The result and the return of each episode on `observation`, and the robot's clock."""

    def __init__(self, node) -> None:
        self.ended: list[tuple[str | None, float]] = []
        self.clock, self._step, self._total = 0.0, -1, 0.0
        node.create_subscription(DiagnosticArray, 'observation', self._add, 1000)

    def _add(self, message: DiagnosticArray) -> None:
        values = values_of(message)
        if int(values['step']) > self._step:
            self._step, self.clock = int(values['step']), seconds_of(message)
            self._total += float(values.get('reward', 0))
            if 'end' in values:
                self.ended.append((values.get('result'), self._total))
                self._total = 0.0


def measure(task: str, seed: int) -> dict[str, float]:
    trial, parameters = TRIALS[task], node_parameters(task, speed=0)
    parameters[task_entry(task).simulator]['seed'] = seed
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, Ros(folder) as ros:
        episodes = Episodes(ros.node)
        for executable, own in {'learner': {'seed': seed}, **parameters}.items():
            ros.start(executable, **own)
        freeze = ros.parameter_setter('learner')
        ros.wait_until(lambda: episodes.clock >= 60 * trial.minutes - MARGIN, PATIENCE)
        assert freeze('learning', False).successful
        minutes, first = episodes.clock / 60, len(episodes.ended) + 1
        ros.wait_until(lambda: len(episodes.ended) >= first + trial.episodes, PATIENCE)
        tested = episodes.ended[first : first + trial.episodes]
        results = [result for result, _ in episodes.ended[: first + trial.episodes]]
        relevance = ros.saved().relevance_table()
    if task == 'go2_gait':
        # The return is the way walked, less the penalty of a fall.
        world = make_world(task, EVALUATION_SEEDS + seed)
        trot = fmean(world.play(world.references()['trot'])[1] for _ in tested)
        figures = {'share of trot': fmean(total for _, total in tested) / trot}
        figures['falls in test'] = sum(result == 'failure' for result, _ in tested)
    else:
        figures = {'success': fmean(result == 'success' for result, _ in tested)}
        figures['crashes'] = results.count('failure')
    if task == 'rover_ball':
        degrees = [(relevance.get(stage, {ball: 0}), ball) for stage, ball in BALLS.items()]
        figures['right ball first'] = sum(0 < d[ball] == max(d.values()) for d, ball in degrees)
    return {**figures, 'minutes learned': minutes, 'wall seconds': time.monotonic() - started}


def main() -> int:
    tasks, seeds = parse_choice(__doc__, '--tasks', TRIALS, 9001)
    is_missed = False
    for task in tasks:
        medians = show_seeds(task, seeds, [measure(task, seed) for seed in seeds])
        is_missed |= any(medians[name] < x for name, x in TRIALS[task].goals.items())
        is_missed |= medians.get('crashes', 0) > 0
    return int(is_missed)


if __name__ == '__main__':
    sys.exit(main())
