"""The folder that every run leaves."""

import json
import os
import re
import secrets
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from clrl_ros import __version__
from clrl_ros.errors import InputError
from clrl_ros.learning.learner import Learner
from clrl_ros.protocol.logged_step import LoggedStep
from clrl_ros.runs.csv_log import CsvLog, write_atomically
from clrl_ros.runs.episodes import EPISODE_COLUMNS, EpisodeSum
from clrl_ros.runs.step_log import StepLog

DESCRIPTION = 'run.json'
CHECKPOINT = 'checkpoint.npz'
EPISODES = 'episodes.csv'
REWARDS = 'rewards.csv'
RELEVANCE = 'relevance.csv'
RESULT = 'result.json'  # Only in the cells of a sweep.

_FLUSH_SECONDS = 1.0
_FEWEST_STEPS_A_SAMPLE = 20
_SAMPLE_GROWTH = 0.1


def runs_root() -> Path:
    """Where runs go by default: `$CLRL_RUNS`, or else `runs` in the working directory."""
    return Path(os.environ.get('CLRL_RUNS') or 'runs').expanduser().absolute()


def file_name(text: str) -> str:
    """A user's text as a short, plain file name."""
    return re.sub(r'[^\w=.]+', '-', text, flags=re.ASCII).strip('-.')[:80] or 'run'


def label(name: str, settings: Mapping[str, Any]) -> str:
    """Name a task or an algorithm with its settings, as in `chase noise=100`."""
    return ' '.join([name, *(f'{key}={value}' for key, value in settings.items())])


def new_run_path(name: str, root: Path | None = None) -> Path:
    """A path for a new run, which is not yet made."""
    stamp = f'{time.strftime("%Y%m%d-%H%M%S")}-{secrets.token_hex(2)}'
    return (root or runs_root()) / f'{file_name(name)}-{stamp}'


def checkpoint_file(path: str | Path) -> Path:
    """The checkpoint that a user means by a file or by a run folder."""
    path = Path(path).expanduser()
    return path / CHECKPOINT if path.is_dir() else path


def read_description(folder: Path) -> dict[str, Any]:
    """What was run: `task`, `task_settings`, `algorithm`, `settings`, `seed`, `version`, ..."""
    try:
        found = json.loads((folder / DESCRIPTION).read_bytes())
        texts = {key: str(found[key]) for key in ('task', 'algorithm', 'seed', 'version')}
        tables = {key: dict(found[key]) for key in ('task_settings', 'settings')}
        guards = {name: list(map(str, x)) for name, x in dict(found.get('guards', {})).items()}
        names = {'groups': list(map(str, found['groups'])), 'guards': guards}
        return {**found, **texts, **tables, **names}
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f'{folder / DESCRIPTION} does not describe a run: {error!r}') from error


class RunFolder:
    """Records a run, after what the folder already holds of it. The caller saves the checkpoint."""

    def __init__(
        self,
        path: Path,
        learner: Learner,
        task: str,
        task_settings: Mapping[str, Any] | None = None,
        checkpoint: Path | None = None,
        guards: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.path, self._learner = path, learner
        groups = list(learner.schema.sensor_groups)
        if (path / DESCRIPTION).exists():
            before = read_description(path)
            if (before['algorithm'], before['groups']) != (learner.algorithm, groups):
                raise InputError(f'{path} holds a run of another algorithm or task')
        description = {
            'task': task,
            'task_settings': dict(task_settings or {}),
            'algorithm': learner.algorithm,
            'settings': learner.settings.as_dict(),
            'seed': learner.seed,
            'version': __version__,
            'groups': groups,
            'guards': dict(guards or {}),
        }
        path.mkdir(parents=True, exist_ok=True)
        write_atomically(path / DESCRIPTION, json.dumps(description, indent=2).encode())
        own = path / CHECKPOINT
        if checkpoint and checkpoint.resolve() != own.resolve() and not os.path.lexists(own):
            own.symlink_to(checkpoint.resolve())
        self._episodes = CsvLog(path / EPISODES, EPISODE_COLUMNS)
        self._rewards = CsvLog(path / REWARDS, ['step', 'mean_reward'])
        self._relevance = CsvLog(path / RELEVANCE, ['step', 'context', *groups])
        self._steps = StepLog(path, learner.schema)
        tables = self._episodes, self._rewards, self._relevance
        self._logs: list[CsvLog | StepLog] = [*tables, self._steps]
        recorded = [int(log.last_row[0]) for log in tables if log.last_row]
        self.step = self._sampled = max(learner.steps, self._steps.last_step, *recorded)
        self.episode = int(self._episodes.last_row[1]) if self._episodes.last_row else 0
        self._unsampled_reward = 0.0
        self._sum = EpisodeSum()
        self.flush()

    def add(self, step: LoggedStep) -> None:
        """Record a step. After an OSError, rows are written later; the folder stays usable."""
        transition = step.transition
        self.step += 1
        self._steps.add(self.step, step)
        self._sum.add(transition.reward, step.chooser)
        self._unsampled_reward += transition.reward
        if transition.ended:
            self.end_episode(transition.terminated, step.result)
        if self.step - self._sampled >= _FEWEST_STEPS_A_SAMPLE + _SAMPLE_GROWTH * self._sampled:
            self._sample()
        if time.monotonic() >= self._next_flush:
            self.flush()

    def end_episode(self, terminated: bool, result: str | None) -> None:
        """Record the episode in progress, if it has a step."""
        if self._sum.steps:
            self.episode += 1
            _, steps, total, result, chooser, takeovers = self._sum.finish(self.step, result)
            end = 'terminated' if terminated else 'truncated'
            row = self.step, self.episode, steps, total, end, result, chooser, takeovers
            self._episodes.pending.append(row)

    def drop_episode(self) -> None:
        """Forget the episode in progress, as when the world has restarted."""
        self._sum.drop()

    def flush(self) -> None:
        """Write what has been recorded."""
        self._next_flush = time.monotonic() + _FLUSH_SECONDS
        for log in self._logs:
            log.flush()

    def close(self) -> None:
        """Record the final relevance, and write everything."""
        if self.step > self._sampled:
            self._sample()
        self.flush()

    def _sample(self) -> None:
        mean = float(self._unsampled_reward) / (self.step - self._sampled)
        self._rewards.pending.append((self.step, mean))
        self._sampled, self._unsampled_reward = self.step, 0.0
        for context, degrees in self._learner.relevance_table().items():
            row = [round(degrees[group], 3) or 0 for group in self._learner.schema.sensor_groups]
            self._relevance.pending.append((self.step, context, *row))
