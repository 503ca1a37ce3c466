"""The node behind a live `clrl detect`. It only listens."""

import time
from typing import Any

from rclpy.node import Node

from clrl_ros.nodes.bridge.topics import subscribe_to_sensor, subscribe_to_transforms, type_faults
from clrl_ros.nodes.startup.process import steady_timer
from clrl_ros.robot.message_types import stamp_of
from clrl_ros.robot.sensing.survey import Survey

_GRAPH_PERIOD = 0.5


class SurveyNode(Node):
    """Feeds a `Survey` from the robot file's topics."""

    def __init__(self, survey: Survey, **options: Any) -> None:
        super().__init__('clrl_detect', **options)
        self._survey = survey
        self._skews: dict[str, float] = {}
        for topic in survey.senses.sensors:
            subscribe_to_sensor(self, survey.senses, topic, self._receive)
        if survey.senses.scans:
            subscribe_to_transforms(self, survey.frames)
        steady_timer(self, _GRAPH_PERIOD, self._check)

    def _receive(self, topic: str, message: Any) -> None:
        self._survey.add(topic, message, time.monotonic())
        sensor, stamp = self._survey.senses.sensors[topic], stamp_of(message)
        if stamp and sensor.stamp and not sensor.latched:
            self._skews[topic] = abs(time.time() - stamp)

    def _check(self) -> None:
        senses = self._survey.senses
        others = senses.topics.keys() - senses.sensors.keys()
        faults = type_faults(senses, sorted(others), self.get_subscriptions_info_by_topic)
        faults.update(type_faults(senses, senses.topics, self.get_publishers_info_by_topic))
        for topic, skew in self._skews.items():
            if skew > senses.sensors[topic].timeout and not self.count_publishers('/clock'):
                faults[topic] = (
                    f"the stamps on {topic} are {skew:.3g} s from this machine's clock; "
                    'synchronise the clocks, or set stamp: false for it under sensors'
                )
        self._survey.faults = faults
