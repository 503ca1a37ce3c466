import pytest
import scenarios


@pytest.mark.parametrize('name', scenarios.NAMES)
def test_scenario(ros, name):
    if missing := scenarios.missing(name):
        pytest.skip(f'needs {missing}')
    scenario = scenarios.load(name)
    nodes = scenario.nodes(ros.folder)
    processes = [ros.start(executable, **parameters) for executable, parameters in nodes.items()]
    scenario.check(ros, ros.folder)
    for process in processes:
        assert process.stop() == 0, process.output
        assert 'Traceback' not in process.output
