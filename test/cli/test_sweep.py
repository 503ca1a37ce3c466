import json
from pathlib import Path

import pytest

SWEEP = """
tasks: [{task: tic_tac_toe, opponent: random}]
algorithms: [q, cl]
seeds: 2
steps: 200
"""


def outcome(clrl, folder, flags):
    Path('sweep.yaml').write_text(SWEEP)
    summary = json.loads(clrl(f'sweep sweep.yaml --json -o {folder} {flags}'))['summary']
    logs = {
        str(path.relative_to(folder)): path.read_text() for path in Path(folder).glob('*/*.csv')
    }
    assert len(logs) == 12
    return [row for row in summary if row['figure'] != 'cpu_seconds'], logs


def test_results_are_identical_in_one_process_and_in_several(clrl):
    assert outcome(clrl, 'one', '--jobs 1') == outcome(clrl, 'two', '--jobs 2')


def test_results_are_identical_on_a_dask_cluster(clrl):
    distributed = pytest.importorskip('distributed')
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host='127.0.0.1', dashboard_address='127.0.0.1:0'
    ) as cluster:
        on_dask = outcome(clrl, 'dask', f'--scheduler {cluster.scheduler_address}')
    assert on_dask == outcome(clrl, 'one', '--jobs 1')


def test_a_goal_that_is_missed_is_reported_as_such(clrl):
    Path('sweep.yaml').write_text(SWEEP + 'goal: {figure: won, at_least: 2}')
    assert clrl('sweep sweep.yaml --jobs 1').splitlines()[1].count('not reached') == 4


def test_a_mistake_is_refused_before_any_work(clrl):
    Path('sweep.yaml').write_text(SWEEP.replace('cl]', 'dqn]'))
    assert "unknown algorithm 'dqn'" in clrl('sweep sweep.yaml -o out', code=2)
    assert not Path('out').exists()
