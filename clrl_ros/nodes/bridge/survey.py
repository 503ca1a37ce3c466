"""The node behind a live `clrl detect`. It only listens."""

import time
from typing import Any

from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from clrl_ros.nodes.bridge.topics import (
    SENSOR,
    subscribe_to_sensor,
    subscribe_to_transforms,
    type_faults,
)
from clrl_ros.nodes.startup.process import steady_timer
from clrl_ros.robot.message_types import seconds_in
from clrl_ros.robot.sensing.stamps import LIVE_REMEDY
from clrl_ros.robot.sensing.survey import Survey

_GRAPH_PERIOD = 0.5


class SurveyNode(Node):
    """Feeds a `Survey` from the robot file's topics."""

    def __init__(self, survey: Survey, **options: Any) -> None:
        super().__init__('clrl_detect', **options)
        self._survey = survey
        self._simulated_time: float | None = None
        self.create_subscription(Clock, '/clock', self._follow_clock, SENSOR)
        for topic in survey.senses.sensors:
            subscribe_to_sensor(self, survey.senses, topic, self._receive)
        if survey.senses.needs_tf:
            subscribe_to_transforms(self, survey.frames, survey.follow_transforms)
        steady_timer(self, _GRAPH_PERIOD, self._check)

    def _receive(self, topic: str, message: Any) -> None:
        self._survey.add(topic, message, time.monotonic())
        self._survey.check_stamp(topic, message, self._simulated_time or time.time(), LIVE_REMEDY)

    def _follow_clock(self, message: Clock) -> None:
        self._simulated_time = seconds_in(message.clock)
        self._survey.remarks = ['/clock is published, so start the bridge with use_sim_time']

    def _check(self) -> None:
        senses = self._survey.senses
        others = senses.topics.keys() - senses.sensors.keys()
        faults = type_faults(senses, sorted(others), self.get_subscriptions_info_by_topic)
        faults.update(type_faults(senses, senses.topics, self.get_publishers_info_by_topic))
        self._survey.faults = faults
