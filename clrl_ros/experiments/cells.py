"""Run many independent cells on joblib or Dask, keeping each result so that the work resumes."""

import hashlib
import json
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import joblib
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from clrl_ros.errors import InputError, import_extra
from clrl_ros.experiments.code_digest import package_digest
from clrl_ros.runs.csv_log import write_atomically
from clrl_ros.runs.run_folder import RESULT, file_name

Cell = Mapping[str, Any]
Function = Callable[[Any], dict[str, Any]]

_ERROR = 'error.txt'
_CONNECT_SECONDS = 10
# joblib 1.3 can only hand results back in order, so there a finished cell may wait to be saved.
_RETURN_AS = 'generator' if joblib.__version__.startswith('1.3') else 'generator_unordered'


@dataclass
class Job:
    """A cell and its folder, with its `result`, or else the `error` that it ended in."""

    cell: Cell
    folder: Path
    result: dict[str, Any] | None = None
    error: str | None = None


def run_cells(
    function: Function,
    cells: Sequence[Cell],
    folder: Path,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Job]:
    """Call `function(cell)` for each cell that has no result in `folder` yet.

    Cells and results are JSON data, but for a result's `files`, a mapping of names to bytes that
    are written to the cell's folder. `jobs` defaults to every core; `scheduler` is Dask's address.
    """
    by_folder: dict[Path, Job] = {}
    paths = [folder / _folder_name(function, cell) for cell in cells]
    for cell, path in zip(cells, paths):
        by_folder[path] = Job(cell, path)
        with suppress(FileNotFoundError, ValueError):  # A power cut can leave the file empty.
            by_folder[path].result = json.loads((path / RESULT).read_bytes())['result']
    waiting = [job for job in by_folder.values() if job.result is None]
    if waiting:
        folder.mkdir(parents=True, exist_ok=True)
        if scheduler is None:
            _follow(_run_here(function, waiting, jobs), len(waiting), len(by_folder))
        else:
            _follow(_run_on_dask(function, waiting, scheduler), len(waiting), len(by_folder))
    return [by_folder[path] for path in paths]


def _follow(finished: Iterator[Job], waiting: int, total: int) -> None:
    """Show a progress bar in a terminal, and a line a cell elsewhere."""
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
        bar = progress.add_task('cells', total=total, completed=total - waiting)
        for done, job in enumerate(finished, total - waiting + 1):
            progress.advance(bar)
            if job.error or not console.is_terminal:
                state = f'failed: {job.error}' if job.error else 'done'
                console.out(f'{done}/{total} {job.folder.name} {state}', highlight=False)


def _folder_name(function: Function, cell: Cell) -> str:
    identity = json.dumps([package_digest(), function.__qualname__, cell], sort_keys=True)
    label = '-'.join(str(cell[key]) for key in ('task', 'algorithm', 'seed') if key in cell)
    return file_name(label or 'cell') + '-' + hashlib.sha256(identity.encode()).hexdigest()[:12]


def _run_here(function: Function, waiting: list[Job], jobs: int | None) -> Iterator[Job]:
    """A dying worker ends a whole batch, so the cells that were under way then run one by one."""
    # Never just one worker for want of cells: joblib would run the cell in this process.
    workers = min(jobs or joblib.cpu_count(), max(2, len(waiting)))

    def run(batch: list[Job]) -> Iterator[Job]:
        calls = (joblib.delayed(_attempt)(function, job.cell, i) for i, job in enumerate(batch))
        with joblib.parallel_config('loky', inner_max_num_threads=1):
            parallel = joblib.Parallel(workers, batch_size=1, return_as=_RETURN_AS)
        return (_keep(batch[index], outcome) for index, outcome in parallel(calls))

    while batch := _unfinished(waiting):
        try:
            yield from run(batch)
        except BrokenExecutor:
            for job in _unfinished(batch)[:workers]:
                try:
                    yield from run([job])
                except BrokenExecutor:
                    yield _keep(job, 'its worker process died; it may have run out of memory')


def _unfinished(jobs: list[Job]) -> list[Job]:
    return [job for job in jobs if job.result is None and job.error is None]


def _run_on_dask(function: Function, waiting: list[Job], scheduler: str) -> Iterator[Job]:
    """Uses Dask's own client, since joblib 1.3 cannot hand back its results one at a time."""
    distributed = import_extra('distributed', 'dask[distributed]')
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f'cannot reach a Dask scheduler at {scheduler}: {error}') from error
    with client:
        attempts = (partial(_attempt, function, job.cell, i) for i, job in enumerate(waiting))
        running = {client.submit(call, pure=False): job for call, job in zip(attempts, waiting)}
        for future in distributed.as_completed(running):
            try:
                _, outcome = future.result()
            except Exception:  # Its worker died, say, or lacks this package.
                outcome = traceback.format_exc()
            yield _keep(running.pop(future), outcome)


def _attempt(function: Function, cell: Cell, index: int) -> tuple[int, dict[str, Any] | str]:
    try:
        result = function(cell)
        files = result.pop('files', {})
        record = json.dumps({'cell': cell, 'result': result}, indent=1).encode()
        return index, {**files, RESULT: record}
    except Exception:
        return index, traceback.format_exc()


def _keep(job: Job, outcome: dict[str, bytes] | str) -> Job:
    """Save a cell's files, the result last; or save its traceback."""
    job.folder.mkdir(exist_ok=True)
    if isinstance(outcome, str):
        (job.folder / _ERROR).write_text(outcome, 'utf-8')
        job.error = outcome.strip().splitlines()[-1]
        return job
    (job.folder / _ERROR).unlink(missing_ok=True)
    for name, content in outcome.items():
        write_atomically(job.folder / name, content)
    job.result = json.loads(outcome[RESULT])['result']
    return job
