"""The robot moves only while one bridge commands, one learner answers and the base hears."""

import sys
from importlib.util import find_spec

import pytest
import rclpy
from bridge_rig import Rig
from geometry_msgs.msg import Twist, Vector3
from robot_files import ROVER, write_robot
from std_srvs.srv import Trigger

from clrl_ros.nodes.topics.messages import LATCHED


def test_the_bridge_yields_to_a_joystick_but_not_to_a_publisher_that_sends_nothing(ros):
    joystick, sideways = (
        ros.node.create_publisher(Twist, 'cmd_vel', 10),
        Twist(linear=Vector3(y=1.0)),
    )
    rig = Rig(ros)
    rig.drive()
    pushing = ros.node.create_timer(0.1, lambda: joystick.publish(sideways))
    ros.wait_until(lambda: any('yielding' in report.status[0].message for report in rig.reports))
    ros.spin_for(0.2)
    sent, seen = len(rig.commands), len(rig.observations)
    ros.spin_for(0.6)
    assert all(command == sideways for command in rig.commands[sent:])
    assert ros.call('robot_bridge/emergency_stop', Trigger).success
    ros.wait_until(lambda: Twist() in rig.commands[sent:])
    pushing.cancel()
    assert rig.resume().success
    rig.drive()
    assert 'applied' not in rig.observations[seen]


@pytest.mark.parametrize('namespace', ['', 'elsewhere'])
def test_the_robot_stands_while_a_second_bridge_runs(ros, namespace):
    rig = Rig(ros)
    rig.drive()
    folder = ros.folder / 'second'
    folder.mkdir()
    command = {**ROVER['stop'][0], 'topic': '/cmd_vel'}
    file = write_robot(folder, actions={'wait': command}, stop=command)
    second = ros.start('robot_bridge', namespace, robot=file, autostart=True)
    rig.stands('two bridges')
    rig.stays()
    assert second.stop() == 0
    rig.drive()


def test_the_robot_stands_while_two_learners_answer(ros):
    learner = ros.start('learner', algorithm='q')
    ros.wait_until(lambda: ros.node.count_publishers('action'))
    rig = Rig(ros)
    rig.stands('two learners')
    rig.stays(1.5)
    assert learner.stop() == 0
    rig.drive()


def test_the_robot_stands_until_a_base_can_hear_it(ros):
    rig = Rig(ros, base=None)
    echo = rclpy.create_node('_ros2cli_1', context=ros.node.context)
    ros.callback(echo.destroy_node)
    echo.create_subscription(Twist, 'cmd_vel', print, 10)
    rig.stands('nothing subscribes to /cmd_vel')
    rig.stays()
    deaf = ros.node.create_subscription(Twist, 'cmd_vel', print, LATCHED)
    rig.stands('cannot hear /cmd_vel')
    ros.node.destroy_subscription(deaf)
    assert not rig.observations
    rig.commands = ros.listen('cmd_vel', Twist)
    rig.drive()


@pytest.mark.skipif(not find_spec('mujoco'), reason='needs mujoco')
def test_a_simulation_commands_no_real_robot(ros):
    real, simulated = ros.listen('cmd_vel', Twist), ros.listen('sim/cmd_vel', Twist)
    flags = ['--algorithm', 'q', '--steps', 10**6]
    run = ros.run(sys.executable, '-m', 'clrl_ros.cli', 'run', 'hexapod_chase', *flags)
    ros.wait_until(lambda: any(command != Twist() for command in simulated))
    assert not any(map(ros.node.count_publishers, ['cmd_vel', '/clock', 'stage']))
    assert run.stop() == 0 and not real
