from importlib.util import find_spec

import pytest
from legged_files import HAS_GO2, write_quadruped

from clrl_ros.errors import InputError
from clrl_ros.experiments.tasks import make_world

pytestmark = pytest.mark.skipif(not find_spec('mujoco'), reason='needs mujoco')


def test_a_users_urdf_stands_on_its_feet_and_trots(tmp_path):
    world = make_world('go2_gait', **write_quadruped(tmp_path))
    thighs = world.reset().features[:4]
    assert thighs == pytest.approx([0.82] * 4, abs=0.1)
    assert world.simulation.physics.feet_touch() == [True] * 4
    assert 0.25 < world.simulation.physics.position[2] < 0.33
    assert world.render().count('#') >= 2
    figures = world.evaluate(world.references()['trot'], 1)
    assert figures['speed'] > 0.3 and figures['failure'] == 0


def test_the_reward_is_the_way_walked(tmp_path):
    world = make_world('go2_gait', **write_quadruped(tmp_path))
    _, total, _ = world.play(world.references()['trot'])
    assert total == pytest.approx(world.simulation.odometer, rel=0.1)


@pytest.mark.skipif(not HAS_GO2, reason='needs example-robot-data')
def test_the_go2_trots_and_falls_at_random():
    world = make_world('go2_gait')
    figures = world.evaluate(world.references()['random'], 2)
    assert figures['trot_speed'] > 0.45 and figures['failure'] == 1


@pytest.mark.parametrize(
    ('old', 'new', 'stance', 'cause'),
    [
        ('</robot>', '', '', 'cannot simulate .*no element found'),
        ('<sphere radius="0.02"/>', '<mesh filename="package://a/b.stl"/>', '', 'find the mesh'),
        ('revolute', 'fixed', '', 'needs joints that move'),
        ('', '', 'tail=1', "unknown joint 'tail' in stance; expected one of: FL_"),
        ('', '', '*_calf_joint=-90', 'must be from -2.7 to 2.7 rad'),
        ('', '', '*_calf_joint', 'expected joint=angle'),
    ],
)
def test_a_urdf_that_cannot_stand_is_refused_with_the_cause(tmp_path, old, new, stance, cause):
    urdf = tmp_path / write_quadruped(tmp_path)['urdf']
    urdf.write_text(urdf.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        make_world('go2_gait', urdf=str(urdf), stance=stance)


def test_a_task_of_ones_own_needs_its_robot_file(tmp_path):
    with pytest.raises(InputError, match='needs a robot file'):
        make_world('urdf_gait', **write_quadruped(tmp_path))
