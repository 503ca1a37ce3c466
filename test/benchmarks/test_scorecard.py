"""The scorecard's metric, its cache and its robots."""

import runpy
from dataclasses import replace
from importlib.metadata import files
from pathlib import Path

import numpy as np
import pytest

from benchmarks.scorecard import page, run
from benchmarks.scorecard.results import Results
from benchmarks.scorecard.rows import ROWS, TROT_SPEED
from benchmarks.scorecard.run import Run
from benchmarks.scorecard.settling import Settling

PROTOTYPES = Path(__file__).resolve().parents[3] / 'shared' / 'prototypes' / 'robots.py'


def settle(is_good):
    """Check a policy for the multiplexer that is perfect at some steps, and useless at others."""
    settling = Settling(replace(ROWS['multiplexer'], episodes=50, cap=1000), seed=0)
    steps = 0

    def policy(bits, legal):
        return int(bits[4 + bits[:4] @ [1, 2, 4, 8]] == is_good(steps))

    while not settling.finished(policy):
        settling.count(None)
        steps += 1
    result = settling.result()
    return result['settled'], result['steps'], steps


@pytest.mark.parametrize(
    ('is_good', 'expected'),
    [
        (lambda steps: steps >= 190, (True, 200, 600)),
        (lambda steps: steps >= 190 and steps != 600, (True, 800, 2400)),
        (lambda steps: 800 <= steps < 2000, (False, 2000, 2000)),
        (lambda steps: steps > 1000, (False, 1000, 1000)),
    ],
    ids=['holds', 'relapses', 'relapses past the cap', 'too late'],
)
def test_a_pass_counts_only_if_it_holds_for_three_times_its_steps(is_good, expected):
    assert settle(is_good) == expected


def test_our_results_are_kept_until_the_code_changes_and_a_peers_outlive_that(
    tmp_path, monkeypatch
):
    ours = Run('cl', 'cue', 1, {})
    peer = Run('r_max', 'cue', 1, {'best_value': 1.1, 'worst_value': -1})
    results = Results(tmp_path)
    results.add(ours, {'settled': False})
    results.add(peer, peer.measure())
    assert Results(tmp_path).get(ours)['settled'] is False
    monkeypatch.setattr(run, 'code_digest', lambda files: 'edited')
    assert Results(tmp_path).get(ours) is None
    assert Results(tmp_path).get(peer)['settled']
    assert Results(tmp_path).get(peer._replace(settings={})) is None


def test_a_table_shows_the_median_and_the_worst_or_how_many_settled():
    def runs(*steps):
        return [{'settled': at < 5000, 'steps': at, 'crashes': 0, 'cpu': 1} for at in steps]

    entries = {
        ('cue', 'fitted_cl'): runs(100, 200, 1200),
        ('cue', 'dqn'): runs(300, 400, 5000),
        ('cue', 'cl'): runs(300, 5000, 5000),
    }
    line = page.tables(entries)['steps'].splitlines()[-1]
    assert line == '| Cue | **200** (1,200) | **400** (2/3) | no (1/3) |'


def test_a_run_of_one_row_rewrites_only_its_lines(tmp_path):
    def entries(rows, steps):
        runs = [{'settled': True, 'steps': steps, 'crashes': steps, 'cpu': steps}]
        return {(row, 'fitted_cl'): runs for row in rows}

    readme, benchmarks = tmp_path / 'README.md', tmp_path / 'docs' / 'benchmarks.md'
    benchmarks.parent.mkdir()
    for path, name in (readme, 'headline'), (benchmarks, 'steps'):
        path.write_text(f'<!-- scorecard:{name} -->\n<!-- /scorecard -->\n')
    page.write_docs(entries(ROWS, 100), tmp_path)
    before = readme.read_text(), benchmarks.read_text()
    page.write_docs(entries(['go2'], 700), tmp_path)
    assert readme.read_text() == before[0].replace('Go2 | 100', 'Go2 | 700')
    assert benchmarks.read_text() == before[1].replace('Go2 | **100** (100)', 'Go2 | **700** (700)')


def go2_urdf():
    pytest.importorskip('mujoco')
    try:
        return next(str(f.locate()) for f in files('example-robot-data') if f.name == 'go2.urdf')
    except ModuleNotFoundError:
        pytest.skip('needs the go2 extra')


def test_the_go2_trots_at_the_speed_that_its_goal_is_taken_from():
    go2_urdf()
    world = ROWS['go2'].make(0)
    assert world.evaluate(world.references()['trot'], 3)['speed'] == pytest.approx(TROT_SPEED, 0.03)


@pytest.mark.parametrize('row', ['rover', 'go2'])
def test_a_robot_is_the_prototype_step_for_step(row):
    if not PROTOTYPES.exists():
        pytest.skip('needs the prototypes in ../shared')
    kinds = runpy.run_path(str(PROTOTYPES))
    prototype = kinds['Rover'](3) if row == 'rover' else kinds['Quadruped'](3, go2_urdf())
    world = ROWS[row].make(0)
    world.rng = np.random.default_rng(3)
    actions = np.random.default_rng(0)
    for _ in range(5):
        now = world.reset()
        assert now.features == pytest.approx(prototype.reset(), abs=1e-6)
        while not now.ended:
            action = actions.integers(len(prototype.actions))
            now = world.step(action)
            assert np.hstack(now[:3]) == pytest.approx(np.hstack(prototype.step(action)), abs=1e-6)
