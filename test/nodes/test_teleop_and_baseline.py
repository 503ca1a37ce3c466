"""A person and a controller on real topics, with the bridge and the learner as real processes."""

import toy_robot
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped
from harness import values_of
from robot_files import BOOL, write_robot

from clrl_ros.runs.report.page import report
from clrl_ros.runs.report.record import find_records


def test_advice_and_a_takeover_reach_the_store_the_diagnostics_and_the_report(ros):
    sections = {
        'features': {'switch': {'topic': 'switch', 'type': BOOL}},
        'teleop': {'topic': 'stick', 'type': 'geometry_msgs/TwistStamped', 'release': 0},
        'baseline': {'topic': 'nav'},
        'episode': {'steps': 30, 'reset': 'none'},
    }
    robot = write_robot(ros.folder, period=toy_robot.PERIOD, timeout=1, **sections)
    ros.run(*toy_robot.COMMAND)
    ros.start('learner', run_folder=ros.folder / 'run')
    ros.start('robot_bridge', robot=robot, autostart=True)
    seen, reports = (ros.listen(t, DiagnosticArray) for t in ('observation', '/diagnostics'))
    ros.wait_until(lambda: any('baseline is silent' in r.status[0].message for r in reports))
    stick, nav = ros.publisher('stick', TwistStamped), ros.publisher('nav', Twist)
    ahead, turn = Twist(), TwistStamped()
    ahead.linear.x, turn.twist.angular.z = 0.26, 0.6
    ros.node.create_timer(0.02, lambda: nav.publish(ahead))
    ros.wait_until(lambda: sum('by' in values_of(message) for message in seen) > 2)
    stick.publish(turn)

    ros.wait_until(lambda: any(int(values_of(r).get('takeovers', 0)) for r in reports))
    ros.wait_until(lambda: any(run.played for run in find_records([ros.folder / 'run'])))
    records = ros.saved().state.experience.records
    assert set(records['action'][records['is_taught']]) == {1} and set(records['advice']) == {0}
    assert set(records['next_measured'].ravel()) <= {0, 1}
    assert 'takeovers: 1' in report(find_records([ros.folder / 'run']))


def test_a_joystick_that_dies_leaves_the_robot_standing_until_a_person_lets_go(ros):
    sections = {
        'features': {'switch': {'topic': 'switch', 'type': BOOL}},
        'teleop': {'topic': 'stick', 'release': 0},
    }
    robot = write_robot(ros.folder, period=toy_robot.PERIOD, timeout=1, **sections)
    ros.run(*toy_robot.COMMAND)
    ros.start('learner')
    bridge = ros.start('robot_bridge', robot=robot, autostart=True)
    seen, reports = (ros.listen(t, DiagnosticArray) for t in ('observation', '/diagnostics'))
    commands, stick, turn = ros.listen('cmd_vel', Twist), ros.publisher('stick', Twist), Twist()
    turn.angular.z = 0.6
    stream = ros.node.create_timer(0.05, lambda: stick.publish(turn))
    ros.wait_until(lambda: sum(values_of(m).get('by') == 'teacher' for m in seen) > 20)
    stream.cancel()
    ros.wait_until(lambda: any('with no zero' in r.status[0].message for r in reports))
    ros.wait_until(lambda: 'with no zero' in bridge.output and commands[-1] == Twist())
    commands.clear()
    ros.wait_until(lambda: len(commands) > 30)
    assert all(command == Twist() for command in commands)
    stick.publish(turn)
    ros.wait_until(lambda: commands[-1] != Twist())
    stick.publish(Twist())
    seen.clear()
    ros.wait_until(lambda: sum(values_of(m).get('by') == 'learner' for m in seen) > 3)


def test_a_keyboard_of_the_other_type_is_named(ros):
    ros.run(*toy_robot.COMMAND)
    features = {'switch': {'topic': 'switch', 'type': BOOL}}
    robot = write_robot(ros.folder, features=features, teleop={'topic': 'stick'})
    ros.node.create_publisher(TwistStamped, 'stick', 1)
    bridge = ros.start('robot_bridge', robot=robot, autostart=True)
    ros.wait_until(lambda: 'teleop.type to `type: geometry_msgs/msg/TwistStamped`' in bridge.output)
