"""A bridge that dies or freezes, above a base that keeps its last command."""

import signal

import psutil
import pytest
from bridge_rig import Rig
from robot_files import LEGS, PATH
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory


def have_ended(processes):
    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))


def test_a_frozen_or_killed_bridge_is_followed_by_the_stop_and_leaves_no_orphan(ros):
    rig = Rig(ros, timeout=100)
    rig.drive()
    rig.bridge.send_signal(signal.SIGSTOP)
    rig.stands('fell silent')
    seen = len(rig.observations)
    rig.bridge.send_signal(signal.SIGCONT)
    rig.drive()
    assert any('applied' not in observation for observation in rig.observations[seen:])

    [watchdog] = rig.bridge.descendants()
    watchdog.kill()
    rig.stands('waiting for the watchdog')
    rig.drive()

    children = rig.bridge.descendants()
    rig.bridge.kill()
    ros.wait_until(lambda: have_ended(children) and not rig.is_moving())


def test_a_watchdog_that_runs_alone_stops_the_robot_and_is_quiet_otherwise(ros):
    rig = Rig(ros)
    ros.start('robot_watchdog', robot=ros.folder / 'robot.yaml')
    ros.wait_until(
        lambda: any(
            (r.status[0].name, r.status[0].message) == ('/robot_watchdog', 'guarding /robot_bridge')
            for r in rig.reports
        )
    )
    rig.drive()
    # With its own watchdog frozen too, the bridge is as good as cut off.
    both = [*rig.bridge.descendants(), rig.bridge]
    for process in both:
        process.send_signal(signal.SIGSTOP)
    rig.stands('fell silent')
    ros.spin_for(1.5)
    sent = len(rig.commands)
    ros.spin_for(0.3)
    assert len(rig.commands) == sent


@pytest.mark.parametrize('fault', ['emergency stop', 'kill'])
def test_the_stop_holds_joints_where_they_are(ros, fault):
    trajectories = ros.listen('legs', JointTrajectory)
    states = [JointState(name=['knee'], position=[0.2]), JointState(name=['hip'], position=[0.1])]
    publisher = ros.node.create_publisher(JointState, 'joints', 10)
    ros.node.create_timer(0.03, lambda: [publisher.publish(state) for state in states])
    stop = {'topic': 'legs', 'type': PATH, 'hold': 'joints'}
    rig = Rig(ros, None, actions={'forward': LEGS}, stop=stop, timeout=100)
    ros.wait_until(lambda: any('applied' in observation for observation in rig.observations))
    states[0].position = [0.7]
    ros.spin_for(0.5)
    if fault == 'kill':
        rig.bridge.kill()
    else:
        assert ros.call('robot_bridge/emergency_stop', Trigger).success
    ros.wait_until(lambda: list(trajectories[-1].points[0].positions) == [0.1, 0.7])
    assert trajectories[-1].joint_names == ['hip', 'knee']
    assert {(t.header.stamp.sec, t.header.stamp.nanosec) for t in trajectories} == {(0, 0)}
