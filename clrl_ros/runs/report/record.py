"""Reading run folders back, also while they are being written or after a kill."""

import csv
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from clrl_ros.errors import InputError
from clrl_ros.protocol.logged_step import CHOOSERS, EXPLORING
from clrl_ros.protocol.transition import Floats
from clrl_ros.runs import run_folder
from clrl_ros.runs.csv_log import whole_lines
from clrl_ros.runs.episodes import PlayedEpisode
from clrl_ros.runs.scoreboard import Scoreboard
from clrl_ros.runs.step_log import StepTable, read_steps


@dataclass
class Record:
    """What a run has left. The first column of each array is the step."""

    folder: Path
    description: dict[str, Any]

    @cached_property
    def episodes(self) -> Floats:
        """The step, number, steps and return of each episode."""
        return self._numbers(run_folder.EPISODES, [row[:4] for row in self._episode_rows], 4)

    @cached_property
    def played(self) -> list[PlayedEpisode]:
        """Each episode. One that was recorded with no chooser counts as exploring."""
        played = []
        for (step, _, steps, total), row in zip(self.episodes.tolist(), self._episode_rows):
            result, chooser, takeovers = [*row[5:8], '', '', ''][:3]
            episode = int(step), max(int(steps), 1), total, result or None, chooser or EXPLORING
            played.append(PlayedEpisode(*episode, int(takeovers) if takeovers.isdecimal() else 0))
        return played

    def step_table(self) -> StepTable | None:
        """The latest steps, one by one."""
        return read_steps(self.folder)

    def scoreboard(self) -> Scoreboard:
        """By the episodes, or by the single steps if no episode has ended."""
        board = Scoreboard()
        for episode in self.played:
            board.add_episode(episode)
        if not self.played and (table := self.step_table()):
            board.step = int(table.rows['step'][0]) - 1
            for reward, chooser in table.rows[['reward', 'chooser']].tolist():
                board.add_reward(reward, CHOOSERS[chooser])
        return board

    @cached_property
    def rewards(self) -> Floats:
        """The step, and the mean reward since the row before."""
        return self._numbers(run_folder.REWARDS, self._rows(run_folder.REWARDS), 2)

    @cached_property
    def relevance(self) -> dict[str, Floats]:
        """For each context, the step and then the degree of each group."""
        by_context: dict[str, list[list[str]]] = {}
        for row in self._rows(run_folder.RELEVANCE):
            by_context.setdefault(''.join(row[1:2]).removeprefix("'"), []).append(row[:1] + row[2:])
        width = 1 + len(self.description['groups'])
        return {
            context: self._numbers(run_folder.RELEVANCE, rows, width)
            for context, rows in by_context.items()
        }

    @cached_property
    def tests(self) -> list[dict[str, float]]:
        """The tests of the frozen policy, if the run was a cell of a sweep."""
        path = self.folder / run_folder.RESULT
        return json.loads(path.read_bytes())['result']['curve'] if path.exists() else []

    @property
    def steps(self) -> int:
        """The last step on record."""
        return int(max(table[:, 0].max(initial=0) for table in (self.episodes, self.rewards)))

    @cached_property
    def _episode_rows(self) -> list[list[str]]:
        return self._rows(run_folder.EPISODES)

    def _rows(self, name: str) -> list[list[str]]:
        lines = whole_lines(self.folder / name)[1:]
        return [row for row in csv.reader(line.decode(errors='replace') for line in lines) if row]

    def _numbers(self, name: str, rows: list[list[str]], width: int) -> Floats:
        try:
            return np.array(rows, float).reshape(len(rows), width)
        except ValueError as error:
            raise InputError(f'{self.folder / name} is not as a run writes it: {error}') from error


def find_records(paths: Iterable[Path]) -> list[Record]:
    """The runs in these folders, at any depth."""
    folders: dict[Path, None] = {}
    for path in paths:
        found = sorted(path.expanduser().rglob(run_folder.DESCRIPTION))
        if not found:
            raise InputError(f'{path} holds no run: there is no {run_folder.DESCRIPTION} in it')
        folders.update(dict.fromkeys(file.parent.resolve() for file in found))
    return [Record(folder, run_folder.read_description(folder)) for folder in folders]
