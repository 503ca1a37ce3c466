"""Run many independent cells on joblib, keeping each result so that the work resumes."""

import hashlib
import json
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from clrl_ros import __version__
from clrl_ros.errors import InputError, import_extra
from clrl_ros.experiments.csv_log import write_atomically
from clrl_ros.experiments.run_folder import RESULT, file_name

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
        console = Console(stderr=True)
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        # Never just one for want of cells: joblib would then run it here, unguarded.
        workers = min(jobs or joblib.cpu_count(), max(2, len(waiting)))
        with (
            _backend(workers, scheduler) as died,
            Progress(*columns, console=console, disable=not console.is_terminal) as progress,
        ):
            done = len(by_folder) - len(waiting)
            bar = progress.add_task('cells', total=len(by_folder), completed=done)
            for job in _finish_all(function, waiting, died):
                done += 1
                progress.advance(bar)
                if job.error or not console.is_terminal:
                    state = f'failed: {job.error}' if job.error else 'done'
                    console.out(
                        f'{done}/{len(by_folder)} {job.folder.name} {state}', highlight=False
                    )
    return [by_folder[path] for path in paths]


def _folder_name(function: Function, cell: Cell) -> str:
    identity = json.dumps([__version__, function.__qualname__, cell], sort_keys=True)
    label = '-'.join(str(cell[key]) for key in ('task', 'algorithm', 'seed') if key in cell)
    return file_name(label or 'cell') + '-' + hashlib.sha256(identity.encode()).hexdigest()[:12]


@contextmanager
def _backend(workers: int, scheduler: str | None) -> Iterator[type[Exception]]:
    """Choose where joblib runs, and give the error that means that a worker died there."""
    if scheduler is None:
        with joblib.parallel_config('loky', n_jobs=workers, inner_max_num_threads=1):
            yield BrokenExecutor
        return
    distributed = import_extra('distributed', 'dask[distributed]')
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f'cannot reach a Dask scheduler at {scheduler}: {error}') from error
    with client, joblib.parallel_config('dask', n_jobs=-1):
        yield distributed.KilledWorker


def _finish_all(function: Function, waiting: list[Job], died: type[Exception]) -> Iterator[Job]:
    """A dying worker ends a whole batch, so the cells that were under way then run one by one."""
    while waiting := [job for job in waiting if job.result is None and job.error is None]:
        try:
            yield from _finish(function, waiting)
        except died:
            unfinished = [job for job in waiting if job.result is None and job.error is None]
            for job in unfinished[: joblib.effective_n_jobs(None)]:
                try:
                    yield from _finish(function, [job])
                except died:
                    yield _keep(job, 'its worker process died; it may have run out of memory')


def _finish(function: Function, batch: list[Job]) -> Iterator[Job]:
    calls = (joblib.delayed(_attempt)(function, job.cell, i) for i, job in enumerate(batch))
    for index, outcome in joblib.Parallel(batch_size=1, return_as=_RETURN_AS)(calls):
        yield _keep(batch[index], outcome)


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
