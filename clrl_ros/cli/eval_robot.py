"""`clrl eval ROBOT.yaml`: the frozen policy on the live robot."""

import argparse
import json
import signal
import sys
from typing import Any

from clrl_ros.cli import options, tables
from clrl_ros.cli.live_run import run_live, scene_of
from clrl_ros.cli.live_view import LiveView
from clrl_ros.errors import InputError
from clrl_ros.logged_step import LoggedStep
from clrl_ros.robot.file.episode import Episode
from clrl_ros.runs.episodes import EpisodeSum, PlayedEpisode
from clrl_ros.runs.score import Score
from clrl_ros.runs.scoreboard import STRETCH

_EPISODES = 20


class Tally:
    """The episodes of an evaluation. In a task that never ends, stretches stand for them."""

    def __init__(self, rules: Episode, episodes: int | None, steps: int | None) -> None:
        self._is_endless = not (rules.end or rules.steps)
        if self._is_endless and not steps:
            raise InputError('this robot file never ends an episode; give --steps')
        self._has_results = any(rules.results.values())
        self._wanted_episodes, self._wanted_steps = episodes or _EPISODES, steps
        self._played: list[PlayedEpisode] = []
        self._sum, self._steps = EpisodeSum(), 0

    def is_last(self, step: LoggedStep) -> bool:
        """Count a step, and say whether that is enough."""
        self._steps += 1
        self._sum.add(step.transition.reward, step.chooser)
        if not (self._sum.steps == STRETCH if self._is_endless else step.transition.ended):
            return False
        self._played.append(self._sum.finish(self._steps, step.result))
        if self._wanted_steps:
            return self._steps >= self._wanted_steps
        return len(self._played) >= self._wanted_episodes

    def progress(self) -> tuple[int, int, str]:
        """How much is done, of how much, and the unit."""
        if self._wanted_steps:
            return self._steps, self._wanted_steps, 'step'
        return len(self._played), self._wanted_episodes, 'episode'

    def score(self) -> Score:
        """By all whole episodes."""
        if not self._played:
            raise InputError('stopped before the first episode had ended, so nothing was measured')
        if self._is_endless:
            return Score.of_stretches(self._played)
        return Score.of_episodes(self._played, self._has_results)


def evaluate_robot(args: argparse.Namespace) -> int:
    """Run the bridge and a frozen learner. After a signal, report the episodes so far."""
    if not (args.checkpoint and args.checkpoint.exists()):
        raise InputError('a robot file needs a --checkpoint that exists')
    if args.references:
        raise InputError('a robot file has no scripted policies; leave out --references')
    scene = scene_of(args.task)
    assert scene.robot
    (pace,) = options.given_settings(args, scene.pace_type)
    tally = Tally(scene.robot.episode, args.episodes, args.steps)
    of_learner = {'algorithm': options.chosen_algorithm(args), 'learning': False}
    title = f'{scene.task.name} with {args.checkpoint}, frozen'
    view = LiveView(title, 0, scene.render, scene.status, tally.progress, stderr=True)
    node = run_live(scene, args, pace, of_learner, view, tally.is_last)
    score, folder = tally.score(), node.settings.run_folder
    if args.json:
        figures: dict[str, Any] = {name: figure.value for name, figure in score.figures.items()}
        intervals = {name: figure.interval for name, figure in score.figures.items()}
        extent = {'episodes': score.episodes, 'intervals': intervals, 'run': folder}
        print(json.dumps(figures | extent))
    else:
        header = [scene.task.name, f'over {score.extent}, with 95% intervals']
        tables.show(tables.table(header, score.texts().items(), names=2), f'run: {folder}')
    if node.finished:
        return 0
    print('stopped early', file=sys.stderr)
    return 128 + signal.SIGINT
