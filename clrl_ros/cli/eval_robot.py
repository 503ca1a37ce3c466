"""`clrl eval ROBOT.yaml`: the frozen policy on the live robot."""

import argparse
import json
import signal
import sys

from clrl_ros.cli import options, tables
from clrl_ros.cli.live_run import run_live, scene_of
from clrl_ros.cli.live_view import LiveView
from clrl_ros.errors import InputError
from clrl_ros.protocol.logged_step import TEACHER
from clrl_ros.runs.episodes import PlayedEpisode
from clrl_ros.runs.score import Score
from clrl_ros.runs.scoreboard import STRETCH

_EPISODES = 20


class Tally:
    """The episodes of an evaluation, which lasts for some `steps` or else some `episodes`."""

    def __init__(self, episodes: int, steps: int | None) -> None:
        self._wanted_episodes, self._wanted_steps = episodes, steps
        self.played: list[PlayedEpisode] = []
        self._steps = 0

    def is_last(self, episode: PlayedEpisode) -> bool:
        """Count an episode, and say whether that is enough. One that a person began is left out."""
        if episode.chooser == TEACHER:
            return False
        self.played.append(episode)
        self._steps += episode.steps
        done, wanted, _ = self.progress()
        return done >= wanted

    def progress(self) -> tuple[int, int, str]:
        """How much is done, of how much, and the unit."""
        if self._wanted_steps:
            return self._steps, self._wanted_steps, 'step'
        return len(self.played), self._wanted_episodes, 'episode'


def evaluate_robot(args: argparse.Namespace) -> int:
    """Run the bridge and a frozen learner. After a signal, report the episodes so far."""
    if not (args.checkpoint and args.checkpoint.exists()):
        raise InputError('a robot file needs a --checkpoint that exists')
    if args.references:
        raise InputError('a robot file has no scripted policies; leave out --references')
    scene = scene_of(args.task)
    assert scene.robot
    (pace,) = options.given_settings(args, scene.pace_type)
    rules, tally = scene.robot.episode, Tally(args.episodes or _EPISODES, args.steps)
    if not rules.can_end and (args.steps or 0) < STRETCH:
        raise InputError(f'this robot file never ends an episode; give --steps, at least {STRETCH}')
    steps, progress = (0, tally.progress) if rules.can_end else (args.steps, None)
    of_learner = {'algorithm': options.chosen_algorithm(args), 'learning': False, 'steps': steps}
    title = f'{scene.task.name} with {args.checkpoint}, frozen'
    view = LiveView(title, steps, scene.render, scene.status, progress, stderr=True)
    node = run_live(scene, args, pace, of_learner, view, tally.is_last)
    if tally.played:
        score: Score | None = Score.of_episodes(tally.played, any(rules.results.values()))
    else:
        score = None if rules.can_end else node.recording.scoreboard.frozen_score()
    if not node.finished:
        print('stopped early' + ', with nothing measured' * (not score), file=sys.stderr)
    if score:
        _show(score, scene.task.name, node.settings.run_folder, args.json)
    return 0 if node.finished else 128 + signal.SIGINT


def _show(score: Score, task: str, folder: str, as_json: bool) -> None:
    if as_json:
        figures = {name: figure.value for name, figure in score.figures.items()}
        intervals = {name: figure.interval for name, figure in score.figures.items()}
        episodes = 0 if score.stretch else score.episodes
        print(json.dumps({**figures, 'episodes': episodes, 'intervals': intervals, 'run': folder}))
        return
    header = [task, f'over {score.extent}, with 95% intervals']
    tables.show(tables.table(header, score.texts().items(), names=2), f'run: {folder}')
