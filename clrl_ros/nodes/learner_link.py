"""The world's side of the protocol, shared by simulated worlds and the robot bridge."""

import time
import uuid
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from std_msgs.msg import String

from clrl_ros.errors import InputError
from clrl_ros.nodes.startup.process import steady_timer
from clrl_ros.nodes.topics.messages import LATCHED, RELIABLE, Outlet
from clrl_ros.protocol.observation import (
    BY_LEARNER,
    BY_TEACHER,
    Observation,
    observation_values,
    parse_answer,
    schema_text,
)
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Outcome

_REPEAT_AFTER = 0.05


class LearnerLink:
    """Publishes the schema and observations, and repeats an observation until it is answered.

    `on_action` is called at most once an observation, only for the latest, with a legal action.
    """

    def __init__(
        self,
        node: Node,
        schema: Schema,
        period: float | None,
        on_action: Callable[[int], None],
        complain: Callable[[str], None],
    ) -> None:
        self.run, self.step = uuid.uuid4().hex[:12], -1
        self._schema = schema
        self._on_action, self._complain = on_action, complain
        self.may_follow: Callable[[], bool] = lambda: True
        """Asked at each answer. While it is false, the observation stays open."""
        self._pending: Observation | None = None
        self._asked_at = 0.0
        announcer = node.create_publisher(String, 'schema', LATCHED)
        announcer.publish(String(data=schema_text(schema, period)))
        self._outlet = Outlet(node, 'observation')
        node.create_subscription(DiagnosticArray, 'action', self._receive, RELIABLE)
        steady_timer(node, _REPEAT_AFTER, self._repeat_if_open)

    @property
    def waited(self) -> float:
        """Seconds, on the steady clock, that the latest observation has gone unanswered; else 0."""
        return time.monotonic() - self._asked_at if self._pending else 0.0

    def publish(
        self, outcome: Outcome, applied: int | None = None, is_taught: bool = False
    ) -> None:
        """Publish the next observation. Leave out `applied` at a start and after a pause."""
        self.step += 1
        by = BY_TEACHER if is_taught else BY_LEARNER
        observation = Observation(self.run, self.step, outcome, applied, by)
        self._pending = observation if observation.needs_answer else None
        self._asked_at = time.monotonic()
        self._outlet.publish(observation_values(observation, self._schema))

    def withdraw(self) -> None:
        """Stop repeating the latest observation, and ignore its answer."""
        self._pending = None

    def repeat(self) -> None:
        """Publish the latest observation again, if there is one. It is not learned twice."""
        if self.step >= 0:
            self._outlet.repeat()

    def _repeat_if_open(self) -> None:
        if self._pending and self.waited >= _REPEAT_AFTER:
            self.repeat()

    def _receive(self, message: DiagnosticArray) -> None:
        if self._pending is None:
            return
        try:
            action = parse_answer(message, self._pending, self._schema)
        except InputError as error:
            self._complain(f'ignoring an answer: {error}')
            return
        if action is not None and self.may_follow():
            self._pending = None
            self._on_action(action)
