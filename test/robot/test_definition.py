import copy
import random

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from robot_files import LEGS, write_robot

from clrl_ros import make_learner
from clrl_ros.errors import InputError
from clrl_ros.experiments.tasks import make_world
from clrl_ros.learning.algorithms import open_learner
from clrl_ros.protocol.observation import parse_schema, schema_text
from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.share import config_file


def edited(folder, *pairs, name='rover_goal'):
    text = config_file(f'{name}.yaml').read_text()
    for old, new in zip(pairs[::2], pairs[1::2]):
        assert old in text
        text = text.replace(old, new)
    (folder / 'edited.yaml').write_text(text)
    return load_robot(folder / 'edited.yaml').schema


@pytest.mark.parametrize(
    ('old', 'new', 'said'),
    [
        ('bump, value: -10', 'bump, value: 100', 'reward for bump was `-10`, and is now `100`'),
        ('period: 0.2', 'period: 0.4', 'period was `0.2`, and is now `0.4`'),
        ('{x: 0.2}}}\n', '{x: -0.2}}}\n', 'action forward was `linear.x: 0.2`'),
        ('below: 0.2,', 'below: 0.3,', 'feature reached was'),
        ('[0.35, 1.4]', '[0.35, 1.5]', 'feature left.range was'),
        ('scale: -10', 'scale: 10', 'the change of {relative: distance} was `-10`'),
        ('  failure: [bump]\n', '', 'ending bump was `ends the episode`, and is now absent'),
    ],
)
def test_a_change_of_meaning_is_refused_and_listed(tmp_path, old, new, said):
    path = tmp_path / 'my policy.npz'
    make_learner('fitted_cl', edited(tmp_path)).save(path)
    with pytest.raises(InputError) as refusal:
        open_learner(path, edited(tmp_path, old, new))
    assert said in str(refusal.value) and f"clrl migrate '{path}'" in str(refusal.value)


@pytest.mark.parametrize(
    'pairs',
    [
        ('scan', 'lidar/front', 'cmd_vel', 'base/cmd', 'goal_pose', 'target'),
        ('  - {feature: grazing, forbid: [forward, left, right]}\n', ''),
        ('  # These', '  wide: {topic: scan, sector: [-2, 2], below: 1, hidden: true}\n  #'),
        (
            'value: -10',
            'value: -10.0',
            '{x: 0.2}',
            '{y: 0, x: 0.20}',
            'Bool,',
            'Bool, field: data,',
        ),
        ('TwistStamped', 'Twist', '{twist: {', '{', '}}}', '}}'),
        (
            'steps: 250',
            'steps: 99',
            ', nan_is_clear: true',
            '',
            'stop:',
            'teleop: {topic: a}\nstop:',
        ),
    ],
    ids=['topics', 'a guard', 'a hidden feature', 'spelling', 'stamps', 'settings'],
)
def test_what_is_no_change_of_meaning_is_accepted(tmp_path, pairs):
    make_learner('fitted_cl', edited(tmp_path)).save(tmp_path / 'policy')
    schema = edited(tmp_path, *pairs)
    assert open_learner(tmp_path / 'policy', schema).schema.definition == schema.definition


def test_bins_and_swapped_topics_are_changes(tmp_path):
    before = edited(tmp_path, name='hexapod_chase')
    wider = edited(tmp_path, '0.12]', '0.2]', name='hexapod_chase')
    swaps = 'topic: ball1', 'topic: x', 'topic: ball2', 'topic: ball1', 'topic: x', 'topic: ball2'
    assert len(before.changes(wider)) == 6
    assert 'on ball2' in before.conflict(edited(tmp_path, *swaps, name='hexapod_chase'))


def test_joints_go_by_name(tmp_path):
    def schema(names, positions):
        legs = copy.deepcopy(LEGS)
        legs['message'] = {'joint_names': names, 'points': [{'positions': positions}]}
        stop = {'topic': 'legs', 'hold': 'joint_states'}
        return load_robot(write_robot(tmp_path, actions={'bend': legs}, stop=stop)).schema

    first = schema(['hip', 'knee'], [0, 1])
    assert not first.conflict(schema(['knee', 'hip'], [1, 0]))
    assert 'action bend' in first.conflict(schema(['knee', 'hip'], [0, 1]))


@given(seed=st.integers(0, 30), name=st.sampled_from(['rover_goal', 'hexapod_chase']))
def test_order_is_no_change_and_the_wire_loses_nothing(tmp_path_factory, seed, name):
    rng, path = random.Random(seed), tmp_path_factory.getbasetemp() / 'shuffled.yaml'
    data = yaml.safe_load(config_file(f'{name}.yaml').read_text())
    for section in ('features', 'actions'):
        types = {e['topic']: e['type'] for e in data[section].values() if 'type' in e}
        names = rng.sample(list(data[section]), len(data[section]))
        data[section] = {key: data[section][key] for key in names}
        for entry in data[section].values():
            entry |= {'type': types[entry['topic']]} if entry['topic'] in types else {}
    rng.shuffle(data['reward'])
    path.write_text(yaml.safe_dump(data, sort_keys=False))
    before = load_robot(config_file(f'{name}.yaml')).schema
    after, _ = parse_schema(schema_text(load_robot(path).schema, 0.2))
    assert after.definition and not before.conflict(after)
    assert set(after.measured) == set(before.measured)


def test_settings_of_a_built_in_task_count_where_they_give_the_names_their_meaning():
    def chase(**settings):
        return make_world('chase', **settings).schema

    assert not chase().conflict(chase(delay=1, flip=0.1))
    assert not chase().conflict(load_robot(config_file('hexapod_chase.yaml')).schema)
    ball, coins = chase(opaque=True, balls=4), chase(opaque=True, noise=6)
    assert not ball.difference(coins) and 'balls: 4' in ball.conflict(coins)


@pytest.mark.parametrize('bad', ['3', '{}', '{"kind": "a", "meanings": [[1, 2]], "measured": []}'])
def test_a_malformed_definition_is_refused(bad):
    with pytest.raises(InputError, match='not the definition of a task'):
        parse_schema(f'{{"features": ["a"], "actions": ["b"], "definition": {bad}}}')
