import csv
import json

import numpy as np
import pytest

from clrl_ros import Schema, Transition, __version__, make_learner
from clrl_ros.errors import InputError
from clrl_ros.protocol.logged_step import LoggedStep
from clrl_ros.runs import csv_log
from clrl_ros.runs.run_folder import RunFolder, new_run_path

ON = np.ones(2, bool)


def open_run(path, algorithm='q'):
    learner = make_learner(algorithm, Schema(['@cmd,"x"', '-mode=1'], ['go'], ['-mode']), seed=7)
    learner.learn(Transition(ON, 0, 1.0, ON))
    return RunFolder(path, learner, 'demo', {'size': 3})


def add_episodes(run, count):
    for step in range(2 * count):
        transition = Transition(ON, 0, -1.5, ON, terminated=step % 2)
        run.add(LoggedStep(transition, result='failure' if step % 4 == 1 else None))


def rows(path):
    return list(csv.reader(path.read_text().splitlines()))


def test_a_run_leaves_its_settings_seed_version_and_episodes(tmp_path):
    run = open_run(tmp_path)
    add_episodes(run, 2)
    run.close()
    found = json.loads((tmp_path / 'run.json').read_text())
    assert (found['seed'], found['version'], found['settings']['gamma']) == (7, __version__, 0.5)
    assert rows(tmp_path / 'episodes.csv') == [
        ['step', 'episode', 'steps', 'return', 'end', 'result', 'chooser', 'takeovers'],
        ['3', '1', '2', '-3.0', 'terminated', 'failure', 'exploring', '0'],
        ['5', '2', '2', '-3.0', 'terminated', '', 'exploring', '0'],
    ]


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    run = open_run(tmp_path)
    add_episodes(run, 1)
    run.close()
    assert rows(tmp_path / 'relevance.csv') == [
        ['step', 'context', '\'@cmd,"x"'],
        ['3', "'-mode=1", '1.0'],
    ]


def test_a_killed_run_goes_on_after_its_last_whole_row(tmp_path):
    killed = open_run(tmp_path)
    add_episodes(killed, 1)
    killed.flush()
    with (tmp_path / 'episodes.csv').open('a') as file:
        file.write('5,2,')
    run = open_run(tmp_path)
    add_episodes(run, 1)
    run.close()
    assert [row[:3] for row in rows(tmp_path / 'episodes.csv')[1:]] == [
        ['3', '1', '2'],
        ['5', '2', '2'],
    ]


def test_episodes_of_the_first_release_get_the_new_columns(tmp_path):
    (tmp_path / 'episodes.csv').write_text('step,episode,steps,return,end\n9,1,9,2.0,truncated\n')
    run = open_run(tmp_path)
    add_episodes(run, 1)
    run.close()
    assert rows(tmp_path / 'episodes.csv') == [
        ['step', 'episode', 'steps', 'return', 'end', 'result', 'chooser', 'takeovers'],
        ['9', '1', '9', '2.0', 'truncated', '', '', ''],
        ['11', '2', '2', '-3.0', 'terminated', 'failure', 'exploring', '0'],
    ]


def test_rows_that_could_not_be_written_are_written_later(tmp_path):
    run = open_run(tmp_path / 'run')
    add_episodes(run, 3)
    (tmp_path / 'run').rename(tmp_path / 'away')
    with pytest.raises(OSError):
        run.flush()
    (tmp_path / 'away').rename(tmp_path / 'run')
    run.close()
    assert len(rows(tmp_path / 'run' / 'episodes.csv')) == 4


def test_a_long_run_stays_bounded_and_keeps_its_start_and_end(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_log, 'MAX_BYTES', 10_000)
    run = open_run(tmp_path)
    for _ in range(100):
        add_episodes(run, 50)
        run.flush()
    numbers = [int(row[1]) for row in rows(tmp_path / 'episodes.csv')[1:]]
    assert (numbers[:50], numbers[-1]) == (list(range(1, 51)), 5000)
    assert max(path.stat().st_size for path in tmp_path.glob('*.csv')) <= 10_000


def test_the_folder_of_another_learner_is_refused(tmp_path):
    open_run(tmp_path)
    with pytest.raises(InputError, match='another algorithm or task'):
        open_run(tmp_path, 'cl')


def test_a_new_path_is_new_and_inside_the_root(tmp_path):
    first, second = (new_run_path('../gym:ALE/Pong', tmp_path) for _ in range(2))
    assert first != second
    assert first.parent == tmp_path
