import tempfile
import unittest
from importlib.util import find_spec

import pytest
import scenarios
from harness import Ros

from clrl_ros.share import config_file

# With no real `launch`, the launch/ folder answers to that name, so look for another package.
if not find_spec('launch_testing_ros'):

    @pytest.mark.skip(reason='launch_testing needs a sourced ROS 2')
    def test_scenarios_under_launch():
        raise NotImplementedError

else:
    import launch_testing
    from launch import LaunchDescription
    from launch.actions import IncludeLaunchDescription, SetEnvironmentVariable
    from launch_testing.actions import ReadyToTest

    @pytest.mark.launch_test
    @launch_testing.parametrize('name', [n for n in scenarios.NAMES if not scenarios.missing(n)])
    def generate_test_description(name):
        scenario, folder = scenarios.load(name), tempfile.TemporaryDirectory()
        ros = Ros(folder.name)
        ros.callback(folder.cleanup)
        launch_file = config_file('').with_name('launch') / scenario.LAUNCH_FILE
        arguments = {key: str(value) for key, value in scenario.arguments(ros.folder).items()}
        actions = [
            *(SetEnvironmentVariable(key, value) for key, value in ros.environment.items()),
            IncludeLaunchDescription(str(launch_file), launch_arguments=arguments.items()),
            ReadyToTest(),
        ]
        return LaunchDescription(actions), {'scenario': scenario, 'ros': ros}

    class TestScenario(unittest.TestCase):
        def test_scenario(self, scenario, ros):
            scenario.check(ros, ros.folder)

    @launch_testing.post_shutdown_test()
    class TestShutdown(unittest.TestCase):
        def test_every_node_ends_cleanly(self, proc_info, ros):
            ros.close()
            launch_testing.asserts.assertExitCodes(proc_info)
