"""Where a goal is from the robot, by odometry and by tf."""

import math

import numpy as np
import pytest
from robot_files import POSE, link, place, pose, write_robot
from scipy.spatial.transform import Rotation

from clrl_ros.errors import InputError
from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.robot.sensing.pose import RigidPose
from clrl_ros.robot.task import RobotTask

QUANTITIES = ('distance', 'bearing', 'x', 'y', 'yaw')
GOAL = {'topic': 'goal', 'type': POSE}
PROGRESS = [{**GOAL, 'relative': 'distance', 'use': 'change', 'scale': -1}]


@pytest.fixture
def start(tmp_path):
    def start(latched=True, **sections):
        features = {f'goal.{name}': {**GOAL, 'relative': name} for name in QUANTITIES}
        features['reached'] = {**GOAL, 'relative': 'distance', 'below': 0.2, 'hidden': True}
        usual = {
            'features': features,
            'odometry': 'odom',
            'sensors': {'goal': {'latched': latched}},
        }
        return RobotTask(load_robot(write_robot(tmp_path, **usual | sections)))

    return start


def drive_to(task, now, x, y=0.0, yaw=0.0):
    odometry = place('odom', now, child_frame_id='base_footprint', pose={'pose': pose(x, y, yaw)})
    task.receive('odom', odometry, now)


def give_goal(task, now, frame, x, y=0.0, yaw=0.0):
    task.receive('goal', place(frame, now, pose=pose(x, y, yaw)), now)


@pytest.mark.parametrize('seed', range(10))
def test_poses_combine_as_scipys_rotations_do(seed):
    rng = np.random.default_rng(seed)
    turns, (first, second, point) = Rotation.random(2, seed), rng.normal(size=(3, 3))
    outer, inner = (RigidPose(tuple(o), tuple(q)) for o, q in zip((first, second), turns.as_quat()))
    carried = outer.then(inner).carry(point)
    assert carried == pytest.approx(first + turns[0].apply(second + turns[1].apply(point)))
    assert outer.then(inner).inverse().carry(carried) == pytest.approx(point)
    assert outer.matrix() == pytest.approx(turns[0].as_matrix())


@pytest.mark.parametrize('source', ['odometry', 'tf', 'both'])
def test_a_goal_is_measured_in_the_robots_frame(start, source):
    task = start(odometry=None if source == 'tf' else 'odom')
    if source == 'odometry':
        give_goal(task, 5.0, 'odom', -2.0, 5.0, math.pi)
    else:
        task.frames.add(link('map', 'odom', 10.0, x=10.0), is_static=False)
        give_goal(task, 5.0, 'map', 8.0, 5.0, math.pi)
    if source == 'tf':
        task.frames.add(link('odom', 'base_link', 10.0, 1.0, 1.0, yaw=math.pi / 2), False)
        task.follow_transforms(10.0)
    else:
        drive_to(task, 10.0, 1.0, 1.0, math.pi / 2)
    assert task.observe().features == pytest.approx([5, math.atan2(3, 4), 4, 3, math.pi / 2])


@pytest.mark.parametrize('latched', [True, False])
def test_a_new_goal_pays_nothing_for_the_jump_and_all_for_the_way(start, latched):
    task = start(latched, reward=PROGRESS)
    drive_to(task, 10.0, 0.0)
    give_goal(task, 10.0, 'odom', 5.0)
    task.apply(0, 10.0)
    drive_to(task, 10.05, 0.1)
    give_goal(task, 10.1, 'odom', 1.0)
    drive_to(task, 10.2, 0.3)
    assert task.observe().reward == pytest.approx(0.3)


def test_a_thing_that_is_tracked_from_the_robot_pays_for_coming_nearer(start):
    task = start(latched=False, odometry=None, reward=PROGRESS)
    task.frames.add(link('base_link', 'camera', x=0.5), is_static=True)
    give_goal(task, 10.0, 'camera', 2.0)
    task.apply(0, 10.0)
    give_goal(task, 10.2, 'camera', 1.5)
    outcome = task.observe()
    assert (outcome.reward, outcome.features[0]) == pytest.approx((0.5, 2.0))


def test_a_goal_that_was_given_in_the_robots_frame_stays_where_it_was(start):
    task = start(episode={'success': 'reached'})
    drive_to(task, 10.0, 3.0)
    give_goal(task, 10.0, 'base_footprint', 1.0)
    task.apply(0, 10.0)
    drive_to(task, 10.2, 3.9)
    assert task.commands == task.robot.actions.stop
    outcome = task.observe()
    assert (outcome.features[0], outcome.result) == (pytest.approx(0.1), 'success')


def test_a_goal_outlasts_an_episode_and_a_clock_that_goes_back(start):
    task = start()
    give_goal(task, 50.0, 'odom', 5.0)
    task.restart(1.0)
    drive_to(task, 2.0, 0.0)
    assert task.observe().features[0] == 5
    give_goal(task, 2.0, 'odom', 3.0)
    assert task.observe().features[0] == 3


@pytest.mark.parametrize(
    ('frame', 'x', 'cause'),
    [('map', 1.0, "from 'map' to odom"), ('', 1.0, 'no frame_id'), ('odom', math.nan, 'not valid')],
)
def test_a_goal_that_cannot_be_placed_is_unknown_with_the_cause(start, frame, x, cause):
    task = start()
    drive_to(task, 10.0, 0.0)
    give_goal(task, 10.0, frame, x)
    with pytest.raises(InputError, match=f'goal: .*{cause}'):
        task.observe()


def test_the_robots_place_on_tf_goes_stale_even_if_it_never_moved(start):
    task = start(odometry=None)
    task.frames.add(link('odom', 'base_link', 10.0), is_static=False)
    give_goal(task, 10.0, 'odom', 1.0)
    assert task.unknown() == []
    task.follow_transforms(11.0)
    assert task.unknown() == ["goal: the transform of 'base_link' on /tf is stale"]


def test_the_first_of_no_detections_is_unseen(start):
    entry = {'topic': 'goal', 'type': 'geometry_msgs/PoseArray', 'field': 'poses[0]'}
    task = start(False, features={'side': {**entry, 'relative': 'y', 'bins': [0]}}, odometry=None)
    for poses, active in [([], 'side=unseen'), ([place('', 0, **pose(1, 1, 0))], 'side=1')]:
        task.receive('goal', place('base_link', 10.0, poses=poses), 10.0)
        assert task.robot.schema.active(task.observe().features) == [active]
