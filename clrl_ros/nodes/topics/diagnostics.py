"""A node's state on /diagnostics, and its throttled errors."""

import math
import re
import time
from collections.abc import Callable, Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from clrl_ros.nodes.startup.process import steady_timer
from clrl_ros.nodes.topics.messages import stamped, status

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
State = tuple[bytes, str, Mapping[str, object]]
"""A level, a summary, and figures by name."""

_PERIOD = 1.0
_THROTTLE = 10.0
# Problems of one kind differ only from their first quoted value or figure on.
_PARTICULARS = re.compile(r"""['"\d].*""", re.DOTALL)


class Diagnostics:
    """Publishes the result of `state` once a second; a recent complaint shows as an error."""

    def __init__(self, node: Node, state: Callable[[], State]) -> None:
        self._node, self._state = node, state
        self._publisher = node.create_publisher(DiagnosticArray, '/diagnostics', 10)
        self._logged_at: dict[str, float] = {}
        self._complaint, self._complained_at, self._complaints = '', -math.inf, 0
        steady_timer(node, _PERIOD, self.publish)

    def complain(self, problem: str) -> None:
        """Log an error, at most once in ten seconds for each kind of problem."""
        now, kind = time.monotonic(), _PARTICULARS.sub('', problem)
        self._complaint, self._complained_at = problem, now
        self._complaints += 1
        if now - self._logged_at.get(kind, -math.inf) >= _THROTTLE:
            self._logged_at[kind] = now
            self._node.get_logger().error(problem)

    def publish(self) -> None:
        """Report now."""
        level, summary, figures = self._state()
        if time.monotonic() - self._complained_at < _THROTTLE and self._complaint != summary:
            level, summary = ERROR, f'{summary}; {self._complaint}'
        values = {name: str(value) for name, value in figures.items()}
        values['errors'] = str(self._complaints)
        report = status(self._node.get_fully_qualified_name(), values)
        report.level, report.message = level, summary
        report.hardware_id = self._node.get_namespace()
        self._publisher.publish(stamped(self._node, report))
