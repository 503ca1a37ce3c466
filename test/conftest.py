import logging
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


def pytest_addoption(parser):
    parser.addoption('--full', action='store_true', help='run test/faults at full length')
    parser.addoption('--fault-seed', type=int, default=0, help='the seed of test/faults')


def pytest_configure(config):
    if not config.getoption('full'):
        profile = Path(__file__).with_name('quick_discovery.xml')
        for name in ('FASTRTPS', 'FASTDDS'):  # Jazzy's name for it, and Kilted's.
            os.environ.setdefault(f'{name}_DEFAULT_PROFILES_FILE', str(profile))


def pytest_ignore_collect(collection_path):
    """With no rclpy, these two folders cannot be imported; `ros` skips other tests that need it."""
    folders = map(Path(__file__).with_name, ['faults', 'nodes'])
    if collection_path in folders and not find_spec('rclpy'):
        return True
    return None


@pytest.fixture(autouse=True)
def runs_stay_out_of_the_checkout(tmp_path, monkeypatch):
    monkeypatch.setenv('CLRL_RUNS', str(tmp_path / 'runs'))


@pytest.fixture
def caplog(caplog):
    """pytest's own `caplog`, which also sees our loggers where `launch` is installed.

    Importing `launch`, as its pytest plugin does, sets a logger class that passes no record on
    to the root logger, where `caplog` listens.
    """
    logger_class = logging.getLoggerClass()
    logging.setLoggerClass(logging.Logger)  # For modules that the test is the first to import.
    for name in list(logging.root.manager.loggerDict):
        if name.partition('.')[0] == 'clrl_ros':
            logging.getLogger(name).propagate = True
    yield caplog
    logging.setLoggerClass(logger_class)


@pytest.fixture
def full(request):
    return request.config.getoption('full')


@pytest.fixture
def fault_seed(request):
    return request.config.getoption('fault_seed')


@pytest.fixture
def ros(tmp_path):
    """A private ROS domain; see `harness.Ros`."""
    pytest.importorskip('rclpy')
    from harness import Ros

    with Ros(tmp_path) as domain:
        yield domain
