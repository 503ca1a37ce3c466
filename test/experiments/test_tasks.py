import pytest

from clrl_ros.errors import InputError
from clrl_ros.experiments.tasks import Task, find_task


def test_a_task_file_names_a_task_and_its_settings(tmp_path):
    (tmp_path / 'task.yaml').write_text('task: chase\nnoise: 1e2\nopaque: yes\n')
    assert find_task('task.yaml', tmp_path) == Task('chase', {'noise': 100, 'opaque': True})


@pytest.mark.parametrize(
    ('text', 'message'),
    [
        ('task: chase\nnose: 1', "line 2, nose: unknown setting 'nose'; .*noise"),
        ('task: chess', "line 1, task: unknown task 'chess'"),
        ('noise: 1', "missing key 'task'"),
        ('period: 1\nfeatures: {}', 'a robot file needs'),
    ],
)
def test_a_mistake_in_a_task_file_is_named(tmp_path, text, message):
    (tmp_path / 'task.yaml').write_text(text)
    with pytest.raises(InputError, match=message):
        find_task('task.yaml', tmp_path)
