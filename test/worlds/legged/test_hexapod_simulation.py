from importlib.util import find_spec

import numpy as np
import pytest

from clrl_ros.errors import InputError
from clrl_ros.worlds.legged import anatomy
from clrl_ros.worlds.legged.anatomy import JOINTS, LEGS, SERVO_TORQUE, STANDING_HEIGHT

pytestmark = pytest.mark.skipif(not find_spec('mujoco'), reason='needs mujoco')


@pytest.fixture
def robot():
    from clrl_ros.worlds.legged.hexapod import HexapodSimulation

    return HexapodSimulation(np.random.default_rng(0))


def run(robot, seconds, velocity=None):
    end = robot.time + seconds - 1e-9
    while robot.time < end:
        if velocity:
            robot.walk(*velocity)
        robot.advance()


def trajectory(joints, waypoints, stamp=0, **fields):
    points = [
        {'positions': positions, 'time_from_start': {'nanosec': round(time * 1e9)}, **fields}
        for time, positions in waypoints
    ]
    return {'header': {'stamp': {'sec': stamp}}, 'joint_names': joints, 'points': points}


def lift(robot, legs):
    robot.follow(trajectory([f'{leg}_lift' for leg in legs], [(0.2, [0.9] * len(legs))]))
    run(robot, 0.6)


def test_it_stands_level_on_six_feet_and_feels_gravity(robot):
    run(robot, 1)
    assert robot.physics.feet_touch() == [True] * 6
    assert robot.physics.position[2] == pytest.approx(STANDING_HEIGHT, abs=0.003)
    assert robot.physics.acceleration == pytest.approx([0, 0, 9.81], abs=0.1)


def test_a_tripod_carries_the_body(robot):
    lift(robot, ['lf', 'lr', 'rm'])
    assert robot.physics.feet_touch() == [False, True, False, True, False, True]
    assert robot.falls == 0


@pytest.mark.parametrize('legs', [LEGS, ['lf', 'lm', 'lr'], ['lf', 'lm', 'rf', 'rm']])
def test_a_badly_supported_body_drops(robot, legs):
    lift(robot, legs)
    assert robot.body_contact
    assert robot.falls == 1


def test_servos_saturate_at_their_torque(robot):
    robot.follow(trajectory(JOINTS, [(0.0, [-0.7] * 18)]))
    robot.advance()
    assert np.abs(robot.physics.torques).max() == pytest.approx(SERVO_TORQUE)


def test_a_disabled_leg_has_no_torque_until_it_is_powered_again(robot):
    robot.physics.disable('lm')
    lift(robot, ['lm'])
    assert not robot.physics.torques[3:6].any()
    assert robot.physics.angles[4] < 0.1
    robot.physics.disable('none')
    run(robot, 0.4)
    assert robot.physics.angles[4] == pytest.approx(0.9, abs=0.02)


def test_inverse_kinematics_agree_with_the_model(robot):
    random = np.random.default_rng(1)
    for _ in range(20):
        shift, height = random.uniform(-0.04, 0.04, (6, 2)), random.uniform(0, 0.03, 6)
        robot.physics.stand(anatomy.joint_angles(shift, height), settling=0)
        expected = np.column_stack([anatomy.STANDING_FEET + shift, anatomy.FOOT_RADIUS + height])
        assert np.array(robot.physics.skeleton())[:, -1] == pytest.approx(expected, abs=1e-9)


def test_a_trajectory_is_linear_between_its_points(robot):
    robot.follow(trajectory(['lf_lift'], [(0.4, [0.8]), (0.8, [0.4])]))
    targets = []
    for _ in range(5):
        run(robot, 0.2)
        targets.append(robot.physics.targets[1])
    assert targets == pytest.approx([0.4, 0.8, 0.6, 0.4, 0.4])


def test_a_new_trajectory_replaces_the_running_one(robot):
    robot.follow(trajectory(['lf_lift'], [(0.8, [0.8])]))
    run(robot, 0.2)
    robot.follow(trajectory(['rr_lift'], [(0.8, [0.8])]))
    robot.walk(0, 0, 0)
    run(robot, 0.4)
    assert robot.physics.targets[[1, 16]] == pytest.approx([0.2, 0.4])


@pytest.mark.parametrize(
    ('refused', 'cause'),
    [
        (trajectory([], []), 'needs joint_names and points'),
        (trajectory(['lf_lift'], []), 'needs joint_names and points'),
        (trajectory(['lf_lift'], [(0.1, [0])], velocities=[1]), 'last point must be 0'),
        (trajectory(['lf_lift'], [(0.1, [0])], accelerations=[0, 0]), 'needs 1 accelerations'),
        (trajectory(['lf_lift'], [(0.1, [0])], effort=[1]), 'no effort'),
        (trajectory(['lf_lift'], [(0.1, [0])], stamp=1), 'ended 0.1 s ago'),
    ],
)
def test_what_the_real_controller_rejects_leaves_the_running_trajectory_going(
    robot, refused, cause
):
    robot.follow(trajectory(['lf_lift'], [(1.6, [0.8])]))
    run(robot, 1.2)
    with pytest.raises(InputError, match=cause):
        robot.follow(refused)
    run(robot, 0.4)
    assert robot.physics.targets[1] == pytest.approx(0.8)


@pytest.mark.parametrize(
    ('joints', 'waypoints', 'cause'),
    [
        (['lf_lift', 'tail'], [(0.1, [1, 1])], "unknown joint 'tail'.*lf_hip"),
        (['lf_lift', 'lf_lift'], [(0.1, [1, 1])], 'named twice'),
        (['lf_lift'], [(0.1, [1]), (0.2, [])], 'needs 1 positions'),
        (['lf_lift'], [(0.1, [np.nan])], 'finite'),
        (['lf_lift'], [(0.2, [1]), (0.2, [0])], 'must rise'),
        (['lf_lift'], [(-0.2, [1])], 'negative'),
    ],
)
def test_a_bad_trajectory_is_refused_and_moves_nothing(robot, joints, waypoints, cause):
    before = robot.physics.targets.copy()
    with pytest.raises(InputError, match=cause):
        robot.follow(trajectory(joints, waypoints))
    run(robot, 0.2)
    assert robot.physics.targets == pytest.approx(before)


@pytest.mark.parametrize('x, y', [(0.2, 0), (-0.2, 0), (0, 0.2), (0.1, -0.1)])
def test_it_walks_at_the_commanded_velocity_and_holds_its_heading(robot, x, y):
    run(robot, 4, (x, y, 0))
    assert robot.physics.position[:2] / 4 == pytest.approx([x, y], abs=0.035)
    assert abs(robot.physics.yaw) < 0.05
    assert robot.falls == 0


def test_it_turns_at_the_commanded_rate(robot):
    run(robot, 4, (0, 0, -0.5))
    assert robot.physics.yaw == pytest.approx(-2, abs=0.15)


def test_the_odometer_counts_only_motion_along_the_heading(robot):
    run(robot, 4, (0, 0.2, 0))
    assert robot.odometer == pytest.approx(0, abs=0.04)
    run(robot, 4, (0, 0, 0.5))
    run(robot, 4, (0.2, 0, 0))
    assert robot.odometer == pytest.approx(0.8, abs=0.1)


@pytest.mark.parametrize('x', [3, 1e300])
def test_a_command_past_the_top_speed_is_scaled_down(robot, x):
    run(robot, 4, (x, 0, 0))
    assert robot.physics.position[0] == pytest.approx(1, abs=0.1)


def test_it_halts_on_six_feet_when_commands_cease(robot):
    run(robot, 1, (0.2, 0, 0.3))
    run(robot, 1.2)
    place = robot.physics.position.copy()
    run(robot, 1)
    assert robot.physics.position == pytest.approx(place, abs=1e-3)
    assert all(robot.physics.feet_touch())


def test_a_velocity_that_is_not_finite_is_refused(robot):
    with pytest.raises(InputError, match='finite'):
        robot.walk(0.1, np.nan, 0)


def test_a_reset_returns_to_the_origin_and_leaves_the_clock_running(robot):
    run(robot, 2, (0.2, 0, 0))
    robot.reset()
    run(robot, 0.2)
    assert robot.physics.position[:2] == pytest.approx([0, 0], abs=0.005)
    assert robot.time == pytest.approx(2.2)
