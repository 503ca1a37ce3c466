import os
from pathlib import Path

import pytest

from clrl_ros.experiments.cells import run_cells

CELLS = [{'seed': seed} for seed in range(4)]


def results(jobs):
    return [job.result and job.result['square'] for job in jobs]


def test_an_interrupted_sweep_resumes_with_the_cells_that_are_left(tmp_path):
    calls = []

    def square(cell):
        calls.append(cell['seed'])
        if calls == [0, 1, 2]:
            raise KeyboardInterrupt
        return {'square': cell['seed'] ** 2}

    with pytest.raises(KeyboardInterrupt):
        run_cells(square, CELLS, tmp_path, jobs=1)
    assert results(run_cells(square, CELLS, tmp_path, jobs=1)) == [0, 1, 4, 9]
    assert calls == [0, 1, 2, 2, 3]


def test_a_failed_cell_loses_no_other_and_runs_again_next_time(tmp_path):
    broken = {1}

    def square(cell):
        return {'square': cell['seed'] ** 2 // (cell['seed'] not in broken)}

    jobs = run_cells(square, CELLS, tmp_path, jobs=1)
    assert results(jobs) == [0, None, 4, 9]
    assert 'ZeroDivisionError' in (jobs[1].folder / 'error.txt').read_text()
    broken.clear()
    assert results(run_cells(square, CELLS, tmp_path, jobs=1)) == [0, 1, 4, 9]
    assert not list(Path(tmp_path).rglob('error.txt'))


def test_a_cell_that_kills_its_worker_loses_no_other(tmp_path):
    def square(cell):
        return os._exit(1) if cell['seed'] == 0 else {'square': cell['seed'] ** 2}

    jobs = run_cells(square, CELLS, tmp_path, jobs=2)
    assert results(jobs) == [None, 1, 4, 9]
    assert 'worker process died' in jobs[0].error
