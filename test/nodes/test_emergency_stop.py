"""Buttons, the two services and the key of `clrl run`, against the real bridge."""

import os
import pty
import termios

from bridge_rig import Rig
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from clrl_ros.nodes.topics.messages import LATCHED, RELIABLE

DOWN, UP = Bool(data=True), Bool(data=False)


def test_a_press_of_any_qos_latches_and_only_its_own_release_permits_a_restart(ros):
    button = ros.node.create_publisher(Bool, 'emergency_stop', LATCHED)
    button.publish(DOWN)
    rig = Rig(ros)
    for qos in (LATCHED, RELIABLE, qos_profile_sensor_data):
        other = ros.publisher('emergency_stop', Bool, qos)
        if qos is not LATCHED:
            button = ros.publisher('emergency_stop', Bool, qos)
        pressing = ros.node.create_timer(0.05, lambda b=button: b.publish(DOWN))
        rig.stands('is still down')
        pressing.cancel()
        other.publish(UP)
        rig.stays(0.1)
        assert 'is still down' in rig.resume().message
        button.publish(UP)
        rig.stands('call resume')
        rig.stays(0.3)
        seen = len(rig.observations)
        assert rig.resume().success
        rig.drive()
        assert 'applied' not in rig.observations[seen]


def test_a_named_button_must_be_heard_from_and_must_not_fall_silent_or_leave(ros):
    rig = Rig(ros, emergency_stop='button')
    rig.stands('no emergency stop button has been heard')
    assert not rig.resume().success
    button = ros.node.create_publisher(Bool, 'button', 10)
    repeating = ros.node.create_timer(0.05, lambda: button.publish(UP))
    rig.drive(15)
    repeating.cancel()
    rig.stands('has fallen silent')
    assert not rig.resume().success
    repeating.reset()
    rig.stays()
    assert rig.resume().success
    rig.drive()
    repeating.cancel()
    ros.node.destroy_publisher(button)
    rig.stands('is gone')
    assert not rig.resume().success


def test_the_service_stops_the_robot_and_outlasts_a_new_activation(ros):
    rig = Rig(ros)
    rig.drive()
    assert ros.call('robot_bridge/emergency_stop', Trigger).success
    rig.stays()
    assert rig.change_state('DEACTIVATE') and rig.change_state('ACTIVATE')
    rig.stands('emergency stop')
    assert rig.resume().success
    rig.drive()


def test_a_terminal_that_takes_no_output_holds_up_no_stop(ros):
    keyboard, terminal = pty.openpty()
    rig = Rig(ros, streams={'stdout': terminal, 'stderr': terminal})
    rig.drive()
    termios.tcflow(terminal, termios.TCOOFF)  # What Ctrl-S does.
    for _ in range(2):
        assert ros.call('robot_bridge/emergency_stop', Trigger).success
        rig.stands('emergency stop')
        assert rig.resume().success
        rig.drive()
    assert rig.bridge.stop() == 0
    os.close(keyboard), os.close(terminal)


def test_the_keys_of_clrl_run_work_while_its_learner_is_stuck(ros):
    run = """
import os, time
from clrl_ros.cli.main import main
from clrl_ros.learning.responder import Responder

def answer(*arguments, usual=Responder.answer):
    while os.path.exists('stuck'):
        time.sleep(0.01)
    return usual(*arguments)

Responder.answer = answer
main('run robot.yaml --autostart --algorithm q'.split())
"""
    keyboard, terminal = pty.openpty()
    before = termios.tcgetattr(terminal)
    rig = Rig(ros, program=run, streams={'stdin': terminal}, timeout=100)
    rig.answers = False
    rig.drive()
    (ros.folder / 'stuck').touch()
    ros.spin_for(0.3)
    os.write(keyboard, b' ')
    rig.stands('emergency stop')
    (ros.folder / 'stuck').unlink()
    os.write(keyboard, b'r')
    rig.drive()
    assert rig.bridge.stop() == 0, rig.bridge.output
    assert termios.tcgetattr(terminal) == before
    os.close(keyboard), os.close(terminal)
