"""Our launch files under the real `ros2 launch`, alone and beside those of other packages."""

import shutil

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from harness import PATIENCE
from robot_files import write_robot

from clrl_ros.share import config_file

pytestmark = pytest.mark.skipif(not shutil.which('ros2'), reason='needs a sourced ROS 2')

LARGER = """
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, LogInfo
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import SetParameter

def generate_launch_description():
    return LaunchDescription([
        DeclareLaunchArgument('autostart', default_value='true'),
        DeclareLaunchArgument('params_file', default_value='theirs.yaml'),
        SetParameter('autostart', True),
        IncludeLaunchDescription({ours!r}, launch_arguments=[('robot', 'robot.yaml')]),
        DeclareLaunchArgument('use_sim_time', default_value='theirs'),
        LogInfo(msg=['use_sim_time is ', LaunchConfiguration('use_sim_time')]),
    ])
"""


def launch_larger(ros, parameters):
    write_robot(ros.folder)
    ours = str(config_file('').with_name('launch') / 'robot.launch.py')
    (ros.folder / 'larger.launch.py').write_text(LARGER.format(ours=ours))
    (ros.folder / 'theirs.yaml').write_text(parameters)
    return ros.run('ros2', 'launch', './larger.launch.py')


def test_within_a_larger_launch_neither_side_takes_the_others_settings(ros):
    reports = ros.listen('/diagnostics', DiagnosticArray)
    theirs = 'amcl: {ros__parameters: {alpha1: 0.2}}\n/**: {ros__parameters: {autostart: true}}'
    launch = launch_larger(ros, theirs)
    ros.wait_until(lambda: any('not activated' in r.status[0].message for r in reports))
    assert 'use_sim_time is theirs' in launch.output


@pytest.mark.parametrize('is_included', [False, True])
def test_a_section_that_matches_no_node_is_refused(ros, is_included):
    misspelt = '/**/lerner: {ros__parameters: {learning: false}}'
    if is_included:
        launch = launch_larger(ros, misspelt)
    else:
        (ros.folder / 'file.yaml').write_text(misspelt)
        launch = ros.run('ros2', 'launch', 'clrl_ros', 'chase.launch.py', 'params_file:=file.yaml')
    assert launch.wait(PATIENCE) != 0
    assert 'matches no node' in launch.output and 'process started' not in launch.output


def test_a_misspelt_argument_is_refused(ros):
    launch = ros.run('ros2', 'launch', 'clrl_ros', 'chase.launch.py', 'learnig:=false')
    assert launch.wait(PATIENCE) != 0
    assert "unknown launch argument 'learnig'" in launch.output
