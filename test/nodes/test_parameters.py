"""Parameter files as people save them, read by the real ROS parser."""

from contextlib import nullcontext
from dataclasses import dataclass

import pytest
from harness import node_command
from rclpy.node import Node

from clrl_ros.errors import InputError
from clrl_ros.nodes.startup.parameter_file import (
    Section,
    is_meant_for,
    read_sections,
    refuse_unmatched,
)
from clrl_ros.nodes.startup.parameters import declare_settings, refuse_unknown_parameters
from clrl_ros.nodes.startup.process import ros_process
from clrl_ros.settings import Settings, setting

CLEAN = """\
# Réglages
robot:
  ros__parameters:
    gamma: 0.001
    steps: 1000
    learning: true
    name: café
"""


@dataclass(frozen=True)
class Example(Settings):
    gamma: float = setting(0.5, 'A number.', 0, 1)
    steps: int = setting(0, 'A whole number.', 0)
    learning: bool = setting(False, 'A switch.')
    name: str = setting('', 'Text.')


@pytest.fixture
def read(ros):
    def read(content):
        path = ros.folder / 'parameters.yaml'
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with ros_process(True, ['--ros-args', '--params-file', str(path)]) as process:
            node = Node('robot', context=process.context)
            process.add(node)
            settings = declare_settings(node, Example)
            refuse_unknown_parameters(node)
            assert type(node.get_parameter('gamma').value) is float
            return settings

    return read


@pytest.mark.parametrize(
    'content',
    [
        CLEAN,
        CLEAN.replace('\n', '\r\n'),
        CLEAN.encode('utf-8-sig'),
        CLEAN.encode('utf-16'),
        CLEAN.replace('0.001', '1e-3'),
        CLEAN.replace('1000', '1e3'),
        CLEAN.replace('true', 'yes'),
        CLEAN.replace('true', 'on'),
        CLEAN.replace('true', 'True\t'),
        CLEAN + 'other:\n  ros__parameters: {list: [0, 0]}\n',
        CLEAN + 'other:\n  ros__parameters: {list: []}\n',
    ],
    ids=[
        'clean',
        'crlf',
        'bom',
        'utf-16',
        '1e-3',
        '1e3',
        'yes',
        'on',
        'trailing-tab',
        'zeros',
        'empty-list',
    ],
)
def test_it_reads_like_the_clean_file(read, content):
    assert read(content) == Example(0.001, 1000, True, 'café')


def test_a_whole_number_serves_for_a_fraction(read):
    assert read(CLEAN.replace('0.001', '1')).gamma == 1


@pytest.mark.parametrize(
    ('content', 'cause'),
    [
        (CLEAN.replace('    gamma', '\tgamma'), 'line 4: .*tab'),
        (CLEAN.encode('cp1252'), 'UTF-8'),
        (CLEAN.replace('café', 'n'), 'name was read as False; put its text in quotes'),
        (CLEAN.replace('0.001', '0,5'), "gamma must be a number, not '0,5'"),
        (CLEAN.replace('0.001', '2'), 'gamma must be from 0 to 1, not 2'),
        (CLEAN.replace('0.001', '[]'), 'gamma must be a number'),
        (CLEAN.replace('ros__', 'ros_'), 'ros__parameters'),
    ],
    ids=['tab', 'cp1252', 'n', 'comma', 'range', 'empty', 'one-underscore'],
)
def test_a_mistake_is_refused_by_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_misspelt_name_is_refused_with_the_right_ones(read):
    with pytest.raises(InputError, match="unknown parameter 'gama' .*; expected one of: gamma"):
        read(CLEAN.replace('gamma', 'gama'))


@pytest.mark.parametrize(
    ('section', 'name'), [('/**', 'learnig'), ('/**/learner', 'balls'), ('/**', 'balls')]
)
def test_only_a_section_for_every_node_may_hold_another_nodes_parameter(ros, section, name):
    (ros.folder / 'file.yaml').write_text(f'{section}:\n  ros__parameters: {{{name}: 4}}')
    learner = ros.run(*node_command('learner'), '--params-file', 'file.yaml')
    if (section, name) == ('/**', 'balls'):
        ros.wait_until(lambda: 'waiting for a schema' in learner.output)
    else:
        learner.assert_refused(f"unknown parameter '{name}'")


@pytest.mark.parametrize(
    ('section', 'matches'),
    [
        ('/**: {%s}', True),
        ('/*/learner: {%s}', True),
        ('arena: {learner: {%s}}', True),
        ('learner: {%s}', False),
        ('/**/lerner: {%s}', False),
    ],
)
def test_a_section_must_match_a_node(tmp_path, section, matches):
    (tmp_path / 'file.yaml').write_text(section % 'ros__parameters: {learning: false}')
    refusal = pytest.raises(InputError, match='line 1, .*matches no node')
    with nullcontext() if matches else refusal:
        refuse_unmatched(read_sections(tmp_path / 'file.yaml'), ['/arena/learner'])


@pytest.mark.parametrize(
    ('pattern', 'name', 'is_ours'),
    [
        ('/lerner', 'x', True),
        ('/brain', 'learnig', True),
        ('/**', 'seed', True),
        ('/**', 'use_sim_time', True),
        ('/**', 'autostart', False),
        ('/planner_server', 'seed', False),
    ],
)
def test_a_larger_launchs_file_is_shared_out_by_what_each_section_names(pattern, name, is_ours):
    section = Section(pattern, {name: 1}, 'line 1')
    assert is_meant_for(section, ['/learner'], ['autostart', 'learning', 'seed']) == is_ours
