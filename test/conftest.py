import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile('repeatable', deadline=None, derandomize=True, database=None)
settings.load_profile('repeatable')

# Child processes run the code under test, wherever they start.
_ROOT = str(Path(__file__).resolve().parents[1])
os.environ['PYTHONPATH'] = os.pathsep.join(filter(None, [_ROOT, os.environ.get('PYTHONPATH')]))


def pytest_ignore_collect(collection_path):
    """With no rclpy, only the tests of nodes/ cannot be imported; `ros` skips the others."""
    if collection_path == Path(__file__).with_name('nodes') and not find_spec('rclpy'):
        return True
    return None


@pytest.fixture(autouse=True)
def runs_stay_out_of_the_checkout(tmp_path, monkeypatch):
    monkeypatch.setenv('CLRL_RUNS', str(tmp_path / 'runs'))


@pytest.fixture
def ros(tmp_path):
    """A private ROS domain; see `harness.Ros`."""
    pytest.importorskip('rclpy')
    from harness import Ros

    with Ros(tmp_path) as domain:
        yield domain
