"""Following the `schema` topic for a learner that can serve only one set of names."""

from collections.abc import Callable

from rclpy.node import Node
from rclpy.subscription import Subscription
from std_msgs.msg import String

from clrl_ros.errors import InputError
from clrl_ros.nodes.startup.process import steady_timer
from clrl_ros.nodes.topics.messages import EVERY_LATCHED
from clrl_ros.protocol.observation import parse_schema
from clrl_ros.protocol.schema import Schema


class SchemaWatch:
    """The first good schema is the task's. While the latest differs from it, `problem` says how.

    An observation does not say which schema it follows, so none can be trusted then.
    """

    def __init__(
        self,
        node: Node,
        on_schema: Callable[[Schema, float | None], None],
        complain: Callable[[str], None],
    ) -> None:
        self.problem = ''
        self._node, self._on_schema, self._complain = node, on_schema, complain
        self._first: Schema | None = None
        self._subscription = self._subscribe()
        self._crowded = False
        steady_timer(node, 0.25, self._look_again)

    def _subscribe(self) -> Subscription:
        return self._node.create_subscription(String, 'schema', self._receive, EVERY_LATCHED)

    def _receive(self, message: String) -> None:
        try:
            schema, period = parse_schema(message.data)
        except InputError as error:
            self._refuse(f'bad schema: {error}')
            return
        self._first = self._first or schema
        if difference := self._first.conflict(schema):
            self._refuse(f'the schema changed, so learning waits for the old one: it {difference}')
            return
        self.problem = ''
        self._on_schema(schema, period)

    def _refuse(self, problem: str) -> None:
        self.problem = problem
        self._crowded |= self._worlds() > 1
        self._complain(problem)

    def _look_again(self) -> None:
        """When one of several worlds is left, have its latched schema sent again."""
        worlds = self._worlds() if self.problem else 0
        if self._crowded and worlds == 1:
            self._node.destroy_subscription(self._subscription)
            self._subscription = self._subscribe()
        self._crowded = worlds > 1

    def _worlds(self) -> int:
        return self._node.count_publishers(self._subscription.topic_name)
