"""A simulated robot on the topics and services of a real one."""

from abc import abstractmethod
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import numpy as np
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from clrl_ros.errors import InputError
from clrl_ros.nodes.simulation.system import SIMULATORS
from clrl_ros.nodes.startup.parameters import declare_settings, refuse_unknown_parameters
from clrl_ros.nodes.startup.process import steady_timer
from clrl_ros.nodes.topics.diagnostics import OK, Diagnostics, State
from clrl_ros.nodes.topics.messages import LATCHED
from clrl_ros.robot.message_types import build_message, installed_class, plain_data
from clrl_ros.worlds.simulated.messages import stamp
from clrl_ros.worlds.simulated.simulator import TICK, RobotSimulator

_DEPTH = 10
_DRAW_PERIOD = 1 / 30
_TICKS_A_STEP = 5


class SimulatorNode(Node):
    """Like a real robot it waits for no command, and a busy machine slows its clock instead.

    But from the first call of the service `step` on, it advances only by such calls.
    """

    def __init__(self, name: str, writable: Collection[str] = (), **options: Any) -> None:
        super().__init__(name, **options)
        self.settings: Any = declare_settings(self, SIMULATORS[name], writable)
        refuse_unknown_parameters(self)
        self.simulation: Any = self._make_simulator(np.random.default_rng(self.settings.seed))
        simulation, speed = self.simulation, self.settings.speed
        self._diagnostics = Diagnostics(self, self._state)
        self._clock_outlet = self.create_publisher(Clock, '/clock', _DEPTH)
        self._outlets = {
            topic: self.create_publisher(installed_class(kind), topic, _DEPTH if every else LATCHED)
            for topic, (kind, _, every) in simulation.sensors.items()
        }
        self._latched = [topic for topic, sensor in simulation.sensors.items() if not sensor.every]
        self._markers = self.create_publisher(MarkerArray, 'markers', 1)
        for topic, kind in simulation.commands.items():
            self.create_subscription(
                installed_class(kind), topic, partial(self._obey, topic), _DEPTH
            )
        for service, serve in {**simulation.services, 'step': self._step}.items():
            self.create_service(Trigger, service, partial(self._serve, serve))
        self._running = steady_timer(self, TICK / speed, self._advance) if speed else None
        steady_timer(self, _DRAW_PERIOD, self._draw)
        self._publish(self._latched)
        pace = f'at {speed:g}x real time' if speed else 'in lock-step'
        self.get_logger().info(f'simulating {pace}')

    @abstractmethod
    def _make_simulator(self, random: np.random.Generator) -> RobotSimulator: ...

    @abstractmethod
    def _drawing(self) -> list[Marker]: ...

    def _advance(self) -> None:
        self.simulation.advance()
        now = {'clock': stamp(self.simulation.time)}
        self._clock_outlet.publish(build_message('rosgraph_msgs/msg/Clock', now))
        outlets = self._outlets.items()
        self._publish([t for t, o in outlets if o.get_subscription_count() or t in self._latched])

    def _step(self) -> None:
        if self._running:
            self._running.cancel()
        for _ in range(_TICKS_A_STEP):
            self._advance()

    def _publish(self, topics: list[str]) -> None:
        for topic, message in self.simulation.readings(topics):
            self._outlets[topic].publish(
                build_message(self.simulation.sensors[topic].type, message)
            )

    def _obey(self, topic: str, message: Any) -> None:
        try:
            self.simulation.command(topic, plain_data(message))
        except InputError as error:
            self._diagnostics.complain(f'ignoring a message on {topic}: {error}')

    def _serve(self, serve: Callable[[], None], _: Any, response: Any) -> Any:
        serve()
        self._publish(self._latched)
        response.success = True
        return response

    def _draw(self) -> None:
        if self._markers.get_subscription_count():
            self._markers.publish(MarkerArray(markers=self._drawing()))

    def _state(self) -> State:
        return OK, 'running', {'time': f'{self.simulation.time:.2f}', **self.simulation.figures()}
