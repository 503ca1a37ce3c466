"""The `hexapod_sim` node: the simulated hexapod, on the topics of a real robot."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory
from visualization_msgs.msg import MarkerArray

from clrl_ros.errors import InputError
from clrl_ros.nodes.simulation.hexapod_markers import ball_markers, robot_markers
from clrl_ros.nodes.simulation.hexapod_system import SimulatorSettings
from clrl_ros.nodes.startup.parameters import declare_settings, refuse_unknown_parameters
from clrl_ros.nodes.startup.process import run_node, steady_timer
from clrl_ros.nodes.topics.diagnostics import OK, Diagnostics, State
from clrl_ros.robot.message_types import build_message, installed_class, plain_data
from clrl_ros.worlds.legged.sensors import BODY_SENSORS, CLOCK, SENSORS
from clrl_ros.worlds.legged.settings import HexapodSettings
from clrl_ros.worlds.legged.simulation import SENSOR_PERIOD, Simulation

_DEPTH = 10
_DRAW_PERIOD = 1 / 30


class HexapodSim(Node):
    """Like a real robot it never waits for a command; a busy machine slows its clock instead."""

    def __init__(self, **options: Any) -> None:
        super().__init__('hexapod_sim', **options)
        self._settings = settings = declare_settings(self, SimulatorSettings, ['disabled_leg'])
        refuse_unknown_parameters(self)
        self.simulation = Simulation(np.random.default_rng(settings.seed), settings.disabled_leg)
        self._diagnostics = Diagnostics(self, self._state)
        sensors = {'/clock': CLOCK, **(SENSORS if settings.balls else BODY_SENSORS)}
        self._outlets = [
            (sensor, self.create_publisher(installed_class(sensor.type), topic, _DEPTH))
            for topic, sensor in sensors.items()
        ]
        self._markers = self.create_publisher(MarkerArray, 'markers', 1)
        self.create_subscription(JointTrajectory, 'joint_trajectory', self._follow, _DEPTH)
        self.create_subscription(Twist, 'cmd_vel', self._walk, _DEPTH)
        self.create_service(Trigger, 'reset', self._reset)
        self.add_on_set_parameters_callback(self._change_leg)
        steady_timer(self, SENSOR_PERIOD / settings.speed, self._advance)
        steady_timer(self, _DRAW_PERIOD, self._draw)
        self.get_logger().info(f'simulating at {settings.speed:g}x real time')

    def _advance(self) -> None:
        self.simulation.advance()
        for sensor, publisher in self._outlets:
            if publisher.get_subscription_count():
                publisher.publish(build_message(sensor.type, sensor.read(self.simulation)))

    def _follow(self, trajectory: JointTrajectory) -> None:
        with self._refusing('joint_trajectory'):
            self.simulation.follow(plain_data(trajectory))

    def _walk(self, twist: Twist) -> None:
        with self._refusing('cmd_vel'):
            self.simulation.walk(twist.linear.x, twist.linear.y, twist.angular.z)

    @contextmanager
    def _refusing(self, topic: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._diagnostics.complain(f'ignoring a message on {topic}: {error}')

    def _reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self.simulation.reset()
        response.success = True
        return response

    def _change_leg(self, parameters: list[Parameter]) -> SetParametersResult:
        for parameter in parameters:
            if parameter.name == 'disabled_leg':
                try:
                    self.simulation.physics.disable(HexapodSettings(parameter.value).disabled_leg)
                except InputError as error:
                    return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _draw(self) -> None:
        if self._markers.get_subscription_count():
            markers = robot_markers(self.simulation)
            if self._settings.balls:
                markers += ball_markers(self.simulation)
            self._markers.publish(MarkerArray(markers=markers))

    def _state(self) -> State:
        figures = {
            'time': f'{self.simulation.time:.2f}',
            'falls': self.simulation.falls,
            'disabled_leg': self.get_parameter('disabled_leg').value,
        }
        return OK, 'running', figures


def main() -> int:
    """Run the node."""
    return run_node(HexapodSim, simulation=True)


if __name__ == '__main__':
    sys.exit(main())
