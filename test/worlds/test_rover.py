import math
from itertools import islice

import numpy as np
import pytest

from clrl_ros import make_learner
from clrl_ros.errors import InputError
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.share import config_file
from clrl_ros.worlds.rover.camera import FIELD_OF_VIEW
from clrl_ros.worlds.rover.settings import RoverSettings
from clrl_ros.worlds.rover.simulation import RoverSimulation

FORWARD = {'twist': {'linear': {'x': 9.0}}}


def edited(tmp_path, name, old, new):
    text = config_file(name).read_text()
    assert old in text
    (tmp_path / name).write_text(text.replace(old, new))
    return str(tmp_path / name)


def test_a_command_acts_late_within_the_limits_and_not_for_ever():
    rover, speeds = RoverSimulation(np.random.default_rng(0), RoverSettings(noise=0), True), []
    rover.command('cmd_vel', FORWARD)
    for _ in range(40):
        rover.advance()
        speeds.append(rover.measured_velocity[0])
    assert speeds[2] == 0 < speeds[3]
    assert (max(speeds), speeds[-1]) == pytest.approx((0.22, 0), abs=1e-3)
    with pytest.raises(InputError, match='stamp is 0.6 s old'):
        rover.command('cmd_vel', {**FORWARD, 'header': {'stamp': {'sec': 1}}})


def test_the_readings_and_the_reward_follow_the_true_goal():
    world = make_world('rover_goal', noise=0)
    rover, now, scripted = world.simulation, world.reset(), world.references()['scripted']
    while not now.ended:
        now = world.step(scripted(now.features, now.legal))
        east, north = rover.goal - rover.position
        bearing = math.remainder(math.atan2(north, east) - rover.yaw, math.tau)
        assert now.features[:2] == pytest.approx([bearing, math.hypot(east, north)])
    assert now.result == 'success' and 10 < now.reward < 10.5
    arrived = rover.position
    assert world.reset().features[1] > 0.9 and math.dist(arrived, rover.position) < 0.06


@pytest.mark.parametrize('has_guards', [True, False])
def test_guards_keep_a_reckless_driver_from_crashing(tmp_path, has_guards):
    unguarded = edited(tmp_path, 'rover_goal.yaml', '[forward, left, right]', '[left]')
    world = make_world('rover_goal', robot='' if has_guards else unguarded)
    figures = world.evaluate(lambda features, legal: int(np.argmax(legal)), 3)
    assert (figures['failure'] == 0) == (world.simulation.crashes == 0) == has_guards


def test_the_camera_shows_a_ball_at_its_bearing():
    world = make_world('rover_ball')
    rover = world.simulation
    for side, label in [(0.35, 'left'), (0, 'ahead'), (-0.35, 'right'), (0.7, 'unseen')]:
        world.reset()
        heading = rover.yaw + side * FIELD_OF_VIEW
        rover.balls.positions[:] = -np.array([math.cos(rover.yaw), math.sin(rover.yaw)])
        rover.balls.positions[1] = 1.2 * np.array([math.cos(heading), math.sin(heading)])
        rover.yaw -= 0.27  # By which the spin turns it before the last picture.
        active = world.schema.active(world.step(world.schema.action_index['spin']).features)
        assert active == ['stage=1', 'red.x=unseen', f'green.x={label}', 'blue.x=unseen']


def test_a_task_that_never_ends_can_be_evaluated():
    world = make_world('rover_goal', robot=str(config_file('turtlebot3.yaml')))
    assert world.evaluate(world.references()['random'], 1)['mean_steps'] == 1000


def test_the_file_of_the_real_turtlebot_drives_the_rover(tmp_path):
    path = edited(tmp_path, 'turtlebot3_goal.yaml', 'reset: none', 'reset: person')
    world = make_world('rover_goal', robot=path)
    assert world.schema == make_world('rover_goal').schema
    assert world.evaluate(world.references()['scripted'], 3)['success'] > 0.6


@pytest.mark.parametrize(
    ('old', 'new', 'cause'),
    [
        ('service: new_goal', 'service: next', "unknown service 'next'.*new_goal"),
        ('TwistStamped', 'Twist', 'the simulator has cmd_vel as geometry_msgs/msg/TwistStamped'),
        ('scan, sector: [0.35, 1.4]', 'odom, field: twist.x', 'no x here, only: twist'),
    ],
)
def test_a_file_that_does_not_fit_the_simulator_is_refused(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        make_world('rover_goal', robot=edited(tmp_path, 'rover_goal.yaml', old, new)).reset()


@pytest.mark.learning
def test_the_default_learner_reaches_goals_with_no_crash():
    world = make_world('rover_goal', 1)
    learner = make_learner('fitted_cl', world.schema, 1)
    for _ in islice(interact(learner, world), 1800):
        pass
    assert make_world('rover_goal', 99).evaluate(learner.policy(), 12)['success'] >= 0.7
    assert world.simulation.crashes == 0
