import pytest

from clrl_ros.errors import InputError
from clrl_ros.experiments.sweep_file import read_sweep
from clrl_ros.share import config_file

START = 'tasks: [chase]\nsteps: 10\n'


@pytest.fixture
def read(tmp_path):
    def write_and_read(text):
        (tmp_path / 'sweep.yaml').write_bytes(text.encode())
        return read_sweep(tmp_path / 'sweep.yaml')

    return write_and_read


def test_the_shipped_example_is_valid():
    assert len(read_sweep(config_file('sweep.yaml'))) == 20


def test_lists_span_a_grid_and_parameters_go_to_the_algorithms_that_have_them(read):
    cells = read("""
        tasks: [{task: chase, noise: [0, 2]}]
        algorithms: [q, {algorithm: cl, gamma: 0.7}]
        parameters: {gamma: 0.9, epsilon: [0.1, 0.2]}
        seeds: [5, 8]
        episodes: 3
    """)
    assert len(cells) == 12
    assert [cell['settings'] for cell in cells[:6:2]] == [
        {'gamma': 0.9, 'epsilon': 0.1},
        {'gamma': 0.9, 'epsilon': 0.2},
        {'gamma': 0.7},
    ]


def test_a_task_file_is_found_beside_the_sweep_file(read, tmp_path):
    (tmp_path / 'café.yaml').write_text('task: chase\nballs: 5\n')
    assert read('tasks: [café.yaml]\nsteps: 1')[0]['task_settings'] == {'balls': 5}


def test_a_file_as_people_type_it_gives_the_clean_cells(read):
    clean = 'tasks: [chase]\nsteps: 1000\nalgorithms:\n'
    clean += '- {algorithm: biased_q, control: true, alpha: 0.001}\n'
    typed = clean.replace('true', 'on').replace('0.001', '1e-3').replace(': 1000', ':\t1e3')
    assert repr(read('\ufeff# é\r\n' + typed.replace('\n', '\r\n'))) == repr(read(clean))


@pytest.mark.parametrize(
    ('text', 'message'),
    [
        (START + 'seed: 3', r"line 3, seed: unknown key 'seed'; expected one of: tasks, .*seeds"),
        (START + 'algorithms: [qq]', r"algorithms\[0\]: unknown algorithm 'qq'; .*biased_q"),
        (START + 'algorithms: [{algorithm: q, gama: 1}]', r'algorithms\[0\].gama: .*: gamma'),
        (START + 'parameters: {gamma: [0.5, 2]}', 'parameters.gamma: gamma must be from 0'),
        (START + 'parameters: {gama: 1}', "parameters.gama: unknown setting 'gama'; .*gamma"),
        (START + 'parameters: {gamma: []}', 'needs at least one value'),
        (START + 'goal: {figure: won, at_least: 1}', 'goal.figure: .*mean_steps, mean_return'),
        (START + 'goal: {figure: mean_steps}', 'one of: at_least, at_most'),
        (START + 'episodes: 5', 'one of: steps, episodes'),
        (START + 'seeds: 1e30', 'past the limit of 100,000 cells'),
        ('tasks: [{task: chase, encoding: polar}]\nsteps: 1', 'encoding: .*bearing, offset'),
        ('tasks: [chess]\nsteps: 1', r"tasks\[0\]: unknown task 'chess'; expected one of: chase"),
    ],
)
def test_a_mistake_is_refused_with_its_key_and_the_choices(read, text, message):
    with pytest.raises(InputError, match=f'sweep.yaml.*{message}'):
        read(text)
