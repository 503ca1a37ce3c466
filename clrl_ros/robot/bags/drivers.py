"""Who drove in a bag. The driver is a teacher, unless the bag shows that our learner drove."""

import math
from typing import Any

from clrl_ros.protocol.observation import BY_TEACHER
from clrl_ros.robot.bags.bag import Bag
from clrl_ros.robot.control.baseline import Baseline
from clrl_ros.robot.control.teleop import Teleop
from clrl_ros.robot.file.robot_file import Robot
from clrl_ros.robot.sensing.survey import bag_faults

PROTOCOL_TYPE = 'diagnostic_msgs/msg/DiagnosticArray'


def has_topic(bag: Bag, topic: str) -> bool:
    """Whether a bag has this one of the protocol's topics."""
    return bag.topics.get(bag.resolve(topic)) == PROTOCOL_TYPE


class Drivers:
    """Follows those of the protocol's topics, the teleop and the baseline that a bag has."""

    def __init__(self, robot: Robot, bag: Bag) -> None:
        self._robot = robot
        self._teleop, self.baseline = Teleop(robot), Baseline(robot)
        self.topics = {topic for topic in ('observation', 'action') if has_topic(bag, topic)}
        self.topics |= {*robot.teacher_topics} - bag_faults(robot, bag, robot.teacher_topics).keys()
        self._learner_at, self._by = -math.inf, ''

    def hear(self, topic: str, message: Any, now: float) -> None:
        """Take a message of one of the `topics`."""
        robot = self._robot
        if robot.teleop and topic == robot.teleop.topic:
            self._teleop.hear(message, now)
        elif robot.baseline and topic == robot.baseline.topic:
            self.baseline.hear(message, now)
        else:
            self._learner_at = now
            pairs = (pair for status in message.status for pair in status.values)
            self._by = next((pair.value for pair in pairs if pair.key == 'by'), self._by)

    def is_teacher(self, now: float) -> bool:
        """Whether a teacher drove the step that ends now."""
        is_learner_there = abs(now - self._learner_at) <= self._robot.timeout
        return not is_learner_there or self._by == BY_TEACHER or self._teleop.is_in_charge(now)
