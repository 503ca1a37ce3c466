"""Finished runs, kept as one line of JSON each, in one file for each learner."""

import json
from pathlib import Path

from benchmarks.scorecard.run import Run, result_key
from clrl_ros.runs.csv_log import write_atomically


class Results:
    """A result counts only while its key is the present one; see `result_key`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._kept = {
            (path.stem, result['row'], result['seed']): result
            for path in folder.glob('*.jsonl')
            for result in map(json.loads, path.read_text().splitlines())
        }

    def get(self, run: Run) -> dict | None:
        result = self._kept.get(run[:3])
        return result if result and result['key'] == _key(run) else None

    def add(self, run: Run, result: dict) -> None:
        """Keep a result in place of any earlier one of that run."""
        self._kept[run[:3]] = {'row': run.row, 'seed': run.seed, 'key': _key(run), **result}
        own = [kept for name, kept in sorted(self._kept.items()) if name[0] == run.learner]
        text = ''.join(json.dumps(kept, separators=(',', ':')) + '\n' for kept in own)
        self._folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self._folder / f'{run.learner}.jsonl', text.encode())


def _key(run: Run) -> str:
    return result_key(run.learner, run.row, run.settings)
