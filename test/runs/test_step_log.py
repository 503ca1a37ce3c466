import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clrl_ros import Schema, Transition
from clrl_ros.errors import InputError
from clrl_ros.protocol.logged_step import LoggedStep
from clrl_ros.runs import step_log
from clrl_ros.runs.step_log import STEPS, StepLog, read_steps

SCHEMA = Schema(['on'], ['go', 'stay'], readings=['number'])


def write(folder, numbers, follows=lambda number: True, schema=SCHEMA):
    log = StepLog(folder, schema)
    for number in numbers:
        sensed = schema.encode([], {'number': number})
        log.add(number, LoggedStep(Transition(sensed, 0, 0.0, sensed), follows=follows(number)))
        log.flush()


@settings(max_examples=25)
@given(st.integers(0, 17), st.integers(0, 3), st.integers(1, 17), st.integers(0, 99))
def test_steps_read_back_as_they_were(tmp_path_factory, features, readings, actions, seed):
    sizes = {'f': features + (not readings), 'a': actions, 'r': readings}
    names = {kind: [f'{kind}{index}' for index in range(size)] for kind, size in sizes.items()}
    schema, rng = Schema(names['f'], names['a'], readings=names['r']), np.random.default_rng(seed)
    sensed = rng.random((4, sizes['f'])) < 0.5
    if readings:
        sensed = np.hstack([sensed, rng.choice([0.1, np.nan, -np.inf], (4, readings))])
    legal, folder = rng.random((4, actions)) < 0.5, tmp_path_factory.mktemp('run')
    log = StepLog(folder, schema)
    for row in range(4):
        transition = Transition(sensed[row], actions - 1, row / 3, sensed[row])
        log.add(row + 1, LoggedStep(transition, legal=legal[row]))
    log.flush()
    table = read_steps(folder)
    np.testing.assert_equal([table.sensed(), table.legal()], [sensed, legal])
    assert table.rows[['action', 'reward']].tolist() == [(actions - 1, n / 3) for n in range(4)]


def test_the_past_stops_at_a_reset_a_gap_and_the_limit(tmp_path):
    write(tmp_path, [*range(1, 21), 30, 31], follows=lambda number: number != 5)
    table = read_steps(tmp_path)
    pasts = {n: [x[1] for x, _ in table.past(table.position(n))] for n in (1, 5, 7, 20, 31)}
    assert pasts == {1: [], 5: [], 7: [5, 6], 20: [14, 15, 16, 17, 18, 19], 31: [30]}


def test_a_long_run_keeps_its_latest_steps_in_bounded_space(tmp_path, monkeypatch):
    monkeypatch.setattr(step_log, 'MAX_BYTES', 1000)
    write(tmp_path, range(1, 201))
    kept = read_steps(tmp_path).rows['step'].tolist()
    assert len(kept) > 30 and kept == list(range(kept[0], 201))
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 2300
    with pytest.raises(InputError, match=f'holds steps from {kept[0]} to 200'):
        read_steps(tmp_path).position(1)


def test_a_torn_row_is_left_out_and_then_overwritten(tmp_path):
    write(tmp_path, [1, 2])
    (tmp_path / STEPS).write_bytes((tmp_path / STEPS).read_bytes()[:-3])
    assert read_steps(tmp_path).rows['step'].tolist() == [1]
    write(tmp_path, [2, 3])
    assert read_steps(tmp_path).sensed()[:, 1].tolist() == [1, 2, 3]


def test_steps_of_another_schema_are_not_mixed_in(tmp_path):
    write(tmp_path, [1, 2])
    write(tmp_path, [3], schema=Schema(['on', 'new'], ['go'], readings=['number']))
    assert read_steps(tmp_path).rows['step'].tolist() == [3]


def test_a_damaged_file_is_refused(tmp_path):
    (tmp_path / STEPS).write_text('notes\n')
    with pytest.raises(InputError, match='not as a run writes it'):
        read_steps(tmp_path)
