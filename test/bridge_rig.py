"""The bridge as a real process, with the test's node as both the robot and the learner."""

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from harness import node_command, values_of
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.qos import qos_profile_sensor_data
from robot_files import write_robot
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Trigger

from clrl_ros.nodes.topics.messages import RELIABLE, stamped, status


class Rig:
    """A best-effort lidar, a base that records its commands, and a learner that drives on."""

    def __init__(self, ros, base=Twist, parameters=None, program=None, streams=None, **sections):
        self.ros, node = ros, ros.node
        self.distance, self.stamp, self.answers = 2.0, None, True
        self.observations = []
        self.commands = ros.listen('cmd_vel', base) if base else []
        self.reports = ros.listen('/diagnostics', DiagnosticArray)
        self._scans = node.create_publisher(LaserScan, 'scan', qos_profile_sensor_data)
        self._actions = node.create_publisher(DiagnosticArray, 'action', RELIABLE)
        node.create_subscription(DiagnosticArray, 'observation', self._answer, RELIABLE)
        node.create_timer(0.03, self._scan)
        path = write_robot(ros.folder, **{'period': 0.1, 'timeout': 0.8, **sections})
        command = node_command('robot_bridge', robot=path, **parameters or {'autostart': True})
        if program:
            command[1:3] = ['-c', program]
        self.bridge = ros.run(*command, **streams or {})

    def _scan(self):
        if self.distance is not None:
            scan = LaserScan(angle_min=-0.1, angle_increment=0.1, range_max=5.0)
            scan.ranges = [self.distance] * 3
            scan.header.stamp = self.stamp or self.ros.node.get_clock().now().to_msg()
            self._scans.publish(scan)

    def _answer(self, message):
        values = values_of(message)
        if values not in self.observations[-1:]:
            self.observations.append(values)
        if self.answers:
            answer = {'run': values['run'], 'step': values['step'], 'action': 'forward'}
            self._actions.publish(stamped(self.ros.node, status('action', answer)))

    def is_moving(self):
        return (
            bool(self.commands)
            and getattr(self.commands[-1], 'twist', self.commands[-1]) != Twist()
        )

    def drive(self, steps=2):
        """Wait until the robot has taken more steps and is moving; return their observations."""
        seen = len(self.observations)
        self.ros.wait_until(
            lambda: (
                sum('applied' in o for o in self.observations[seen:]) >= steps and self.is_moving()
            )
        )
        return self.observations[seen:]

    def stands(self, reason):
        """Wait until /diagnostics gives this reason and the stop is on the wire."""
        self.reports.clear()
        self.ros.wait_until(
            lambda: (
                any(reason in report.status[0].message for report in self.reports)
                and not self.is_moving()
            )
        )

    def change_state(self, transition):
        request = Transition(id=getattr(Transition, f'TRANSITION_{transition}'))
        return self.ros.call('robot_bridge/change_state', ChangeState, transition=request).success

    def stays(self, seconds=0.5):
        """Check that for this long no command moves the robot, and no step is learned."""
        self.ros.spin_for(0.2)
        sent, seen = len(self.commands), len(self.observations)
        self.ros.spin_for(seconds)
        assert all(getattr(c, 'twist', c) == Twist() for c in self.commands[sent:])
        assert not any('applied' in observation for observation in self.observations[seen:])

    def resume(self):
        return self.ros.call('robot_bridge/resume', Trigger)
