import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clrl_ros import Schema, load_learner, make_learner
from clrl_ros.experiments.migration.carried import Carried
from clrl_ros.experiments.tasks import make_world
from clrl_ros.learning.algorithms import open_learner
from clrl_ros.learning.experience.records import UNMEASURED, Experience, sensed_in, unknown_in
from clrl_ros.protocol.transition import Transition
from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.share import config_file

FORMAT_1 = Path(__file__).parents[1] / 'fixtures' / 'format1'
FEATURE = '  # These serve'
NEAR = '  near: {topic: scan, sector: [-0.5, 0.5], below: 0.6}\n'


def rover_file(folder, *pairs):
    text = config_file('rover_goal.yaml').read_text().replace(FEATURE, NEAR + FEATURE)
    for old, new in zip(pairs[::2], pairs[1::2]):
        assert old in text
        text = text.replace(old, new)
    (folder / 'robot.yaml').write_text(text)
    return folder / 'robot.yaml'


def driven(path, steps=130):
    """The same drive whatever the file senses or pays, as long as the same episodes end."""
    world = make_world('rover_goal', 1, robot=str(path))
    experience, now, drive = Experience(world.schema), world.reset(), world.references()['scripted']
    for step in range(1, steps + 1):
        action = 3 if step % 10 == 0 else drive(now.features, now.legal)
        after = world.step(action)
        experience.add(step, Transition.between(now, action, after))
        now = world.reset() if after.ended else after
    return experience.records, world.schema


@pytest.fixture(scope='module')
def drive(tmp_path_factory):
    return driven(rover_file(tmp_path_factory.mktemp('drive')))


def carried(drive, path):
    robot = load_robot(path)
    return Carried(*drive, robot.schema, robot)


def test_an_unchanged_task_keeps_every_step_as_it_was(drive, tmp_path):
    found = carried(drive, rover_file(tmp_path, 'scan', 'lidar'))
    assert (found.changes, found.notes) == ([], [])
    for field in set(drive[0].dtype.names) - {'legal', 'next_legal'}:
        np.testing.assert_array_equal(found.records[field], drive[0][field], field)


@settings(max_examples=4)
@given(st.integers(-30, 30), st.integers(-30, 30), st.floats(0.4, 1.5))
def test_migrated_steps_are_those_that_the_new_file_would_have_made(
    drive, tmp_path_factory, value, scale, threshold
):
    path = rover_file(
        tmp_path_factory.getbasetemp(),
        *('below: 0.6', f'bins: [{threshold}, 2]'),
        *('reached, value: 10', f'reached, value: {value}'),
        *('scale: -10', f'scale: {scale}'),
        *('value: -0.02}', f'value: -1}}\n  - {{feature: far, action: spin, value: {value}}}'),
        *('reward:\n', 'reward:\n  - {topic: scan, sector: [0.35, 1.4], use: change}\n'),
        *(FEATURE, f'  far: {{topic: goal_pose, relative: distance, above: {threshold}}}\n  #'),
    )
    found, (wanted, schema) = carried(drive, path).records, driven(path)
    np.testing.assert_allclose(found['reward'], wanted['reward'], atol=1e-9)
    for side in ('', 'next_'):
        np.testing.assert_array_equal(*(sensed_in(x, schema, side) for x in (found, wanted)))


def test_a_wider_goal_ends_episodes_sooner_and_a_narrower_one_not_at_all(drive, tmp_path):
    wider = carried(drive, rover_file(tmp_path, 'below: 0.2,', 'below: 0.5,')).records
    assert (wider['readings'][:, 1] >= 0.5).all()
    assert (wider['terminated'] == (wider['next_readings'][:, 1] < 0.5)).all()
    assert (wider['terminated'] == (wider['reward'] > 5)).all() and wider['terminated'].any()
    narrower = carried(drive, rover_file(tmp_path, 'below: 0.2,', 'below: 0.01,')).records
    assert (narrower['truncated'] == drive[0]['terminated']).all()
    assert not narrower['terminated'].any() and narrower['reward'].max() < 5


def test_what_was_never_measured_is_unknown_also_in_a_second_migration(drive, tmp_path):
    rear = '{topic: scan, sector: [2, 3]'
    added = FEATURE, f'  rear: {rear}}}\n  behind: {rear}, below: 1}}\n  #'
    first = carried(drive, rover_file(tmp_path, *added))
    schema = load_robot(tmp_path / 'robot.yaml').schema
    unknown = unknown_in(first.records, schema).all(0)
    assert {name for name, is_unknown in zip(schema.sensed, unknown) if is_unknown} == {
        'rear',
        'behind',
    }
    assert np.isnan(first.records['readings'][:, -1]).all()
    paying = rover_file(tmp_path, *added, 'reward:\n', 'reward:\n  - {feature: behind, value: 5}\n')
    second = carried((first.records, schema), paying)
    assert '130 old steps cannot know behind; there it pays nothing' in str(second.notes)
    np.testing.assert_allclose(second.records['reward'], drive[0]['reward'])


@pytest.mark.learning
@pytest.mark.parametrize('readings', [[], ['level']])
def test_a_task_that_needs_an_added_bit_is_learned_about_as_soon_as_afresh(readings):
    rng = np.random.default_rng(0)

    def train(learner, steps, first):
        for _ in range(steps):
            seen, after = np.hstack([rng.random((2, 3)) < 0.5, rng.random((2, len(readings)))])
            action = learner.act(seen[first:])
            paid = float(action == seen[0])
            learner.learn(Transition(seen[first:], action, paid, after[first:], True))

    blind, seeing = (Schema(list(names), ['x', 'y'], readings=readings) for names in ('bc', 'abc'))
    old, new = make_learner('fitted_cl', blind), make_learner('fitted_cl', seeing)
    train(old, 1500, first=1)
    list(new.inherit(Carried(old.state.experience.records, blind, seeing, None).records, old))
    train(new, 75, first=0)
    for bits in np.ndindex(2, 2, 2):
        assert new.act(np.array([*bits, *[0.5] * len(readings)]), explore=False) == bits[0]


def test_a_second_lidar_is_not_taken_for_the_first(drive, tmp_path):
    rear = '  rear: {topic: rear, type: sensor_msgs/msg/LaserScan, sector: [-0.35, 0.35]}\n  #'
    assert 'cannot know rear' in carried(drive, rover_file(tmp_path, FEATURE, rear)).notes[0]


def test_actions_go_by_their_commands(drive, tmp_path):
    before = drive[0]['action']
    swapped = rover_file(tmp_path, 'z: 1.0', 'z: X', 'z: -1.0', 'z: 1.0', 'z: X', 'z: -1.0')
    assert (carried(drive, swapped).records['action'] == np.array([0, 2, 1, 3])[before]).all()
    found = carried(drive, rover_file(tmp_path, 'z: 1.5', 'z: -1.5', 'value: -10', 'value: -9'))
    assert (
        f'dropped {(before == 3).sum()} steps' in found.notes[0] and 'tried spin' in found.notes[1]
    )
    np.testing.assert_allclose(found.records['reward'], drive[0]['reward'][before != 3])


def test_a_resumed_learner_keeps_the_numbers_that_still_mean_the_same(tmp_path):
    def file(sector):
        guard = f'  side: {{topic: scan, sector: [1, {sector}], below: 0.1, hidden: true}}\n  #'
        return rover_file(tmp_path, FEATURE, guard)

    records, schema = driven(file(2), 5)
    learner = make_learner('fitted_cl', schema)
    learner.state.experience.replace(records)
    learner.save(tmp_path / 'policy')
    resumed = open_learner(tmp_path / 'policy', load_robot(file(3)).schema)
    lost = (resumed.state.experience.records['next_measured'] == UNMEASURED).any(0)
    assert [name[:5] for name in np.array(resumed.schema.measured)[lost]] == ['side@']


def test_steps_from_before_a_definition_keep_their_rewards(drive, tmp_path):
    records, schema = drive[0].copy(), drive[1]
    records['measured'][:60] = records['next_measured'][:60] = UNMEASURED
    path = rover_file(tmp_path, 'scale: -10', 'scale: 0')
    found = carried((records, schema), path)
    assert (found.records['reward'][:60] == records['reward'][:60]).all()
    assert '60 steps hold no inputs' in found.notes[0]
    undefined = carried((records, replace(schema, definition=None)), path)
    assert (undefined.records['reward'] == records['reward']).all()


def test_a_refused_checkpoint_migrates_and_goes_on(clrl, tmp_path):
    clrl('train rover_goal --steps 100 --checkpoint old.npz')
    old = (tmp_path / 'old.npz').read_bytes()
    rover_file(tmp_path, 'bump, value: -10', 'bump, value: -30')
    assert 'clrl migrate old.npz' in clrl(
        'train rover_goal --robot robot.yaml --checkpoint old.npz', 2
    )
    text = clrl('migrate old.npz robot.yaml -o new.npz --gamma 0.9')
    assert 'kept 100 of 100' in text and 'cannot know near' in text and '`-30`' in text
    clrl('train rover_goal --robot robot.yaml --checkpoint new.npz --steps 5')
    learner = load_learner(tmp_path / 'new.npz')
    assert (learner.steps, learner.settings.gamma) == (105, 0.9)
    assert (tmp_path / 'old.npz').read_bytes() == old


def test_a_built_in_task_takes_its_settings_as_flags_and_format_1_migrates(clrl, tmp_path):
    shutil.copy(FORMAT_1 / 'fitted_cl.npz', tmp_path / 'old.npz')
    found = json.loads(clrl('migrate old.npz chase --balls 4 -o new.npz --json'))
    assert found['kept'] == found['stored'] > 0
    assert 'no definition' in str(found['notes']) and 'cannot know ball4.dx' in str(found['notes'])
    clrl('eval chase --balls 4 --checkpoint new.npz --episodes 1')


@pytest.mark.parametrize(
    ('words', 'cause'),
    [
        ('old.npz chase -o old.npz', 'old.npz exists'),
        ('old.npz chase -o q.npz', 'q.npz exists'),
        ('q.npz chase -o new.npz', 'stores no steps'),
        ('typo.npz chase -o new.npz', 'cannot read checkpoint'),
        ('old.npz tic_tac_toe -o new.npz', 'know none of'),
        ('old.npz chase --opaque -o new.npz', 'know none of'),
        ('old.npz chase --bals 4 -o new.npz', "unknown flag '--bals'"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(clrl, tmp_path, words, cause):
    clrl('train chase --steps 5 --checkpoint old.npz')
    shutil.copy(FORMAT_1 / 'q.npz', tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.glob('*.npz')}
    assert cause in clrl(f'migrate {words}', 2)
    assert {path: path.read_bytes() for path in tmp_path.glob('*.npz')} == before
