"""The task of a robot file: messages in; features, rewards, endings and commands out.

It serves the bridge, bags and simulations alike. A message is any object with the attributes of
its type, and `now` is the robot's clock in seconds.
"""

import math
from typing import Any

import numpy as np

from clrl_ros.errors import InputError, listed
from clrl_ros.protocol.transition import Bits, Outcome
from clrl_ros.robot.file.commands import Commands
from clrl_ros.robot.file.rewards import MeasuredReward
from clrl_ros.robot.file.robot_file import Robot
from clrl_ros.robot.message_types import stamp_of
from clrl_ros.robot.sensing.detections import Detections
from clrl_ros.robot.sensing.measures import Sample


class RobotTask:
    """Call `restart`, then in turn `receive` (any number of times), `observe` and `apply`."""

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        measured = robot.rewards.measured
        self._sampled = [term for term in measured if term.use != 'sum']
        self._summed = [term for term in measured if term.use == 'sum']
        self._detections = Detections(robot, ((term.topic, term.measure) for term in self._sampled))
        self.frames = self._detections.frames
        self._taken = dict.fromkeys(robot.sensors, -math.inf)
        self.refused: dict[str, str] = {}
        """Why the last message of a topic was not used."""
        self.restart(-math.inf)

    def restart(self, now: float) -> None:
        """Start an episode. Readings taken until now are never used, but for latched ones."""
        for topic, sensor in self.robot.sensors.items():
            if not sensor.latched:
                self._detections.topics[topic].forget()
                self._taken[topic] = -math.inf
        self._started = now
        self._steps = 0
        self._endings: set[str] = set()
        self.pause(now)

    def forget_surroundings(self) -> None:
        """The robot has been put somewhere else, so what was near it no longer is."""
        for topic in self._detections.topics.values():
            topic.lidar.blind_zones.clear()

    def pause(self, now: float) -> None:
        """Stop, and drop the step under way with its reward."""
        self.action: int | None = None
        """The action under way, which the next observation is credited to."""
        self.commands: Commands = self.robot.actions.stop
        """What belongs on the wire now."""
        self.cut_by: str | None = None
        """The guard or end feature that has stopped the action before its time."""
        self._sum = 0.0
        self._await_readings(now)

    def apply(self, action: int, now: float) -> Commands:
        """Begin a step, and return its commands."""
        if self.action is None:
            self._open_account()
        self.action, self.cut_by = action, None
        self._await_readings(now)
        self.commands = self.robot.actions.commands[action]
        guards = [guard.feature for guard in self.robot.actions.guards if guard.forbidden[action]]
        self._watched = [*self.robot.episode.end, *guards]
        if self._endings:
            self.cut_by, self.commands = min(self._endings), self.robot.actions.stop
        self._protect()
        return self.commands

    def receive(self, topic: str, message: Any, now: float) -> bool:
        """Take a message in; return whether it is a new reading."""
        if self.action is not None:
            for term in self._summed:
                if term.topic == topic:
                    self._sum += term.scale * _number(term.measure.read(Sample(message)))
        sensor = self.robot.sensors.get(topic)
        if sensor is None:
            return False
        stamp = stamp_of(message) if sensor.stamp and not sensor.latched else None
        if stamp is not None and abs(now - stamp) > sensor.timeout:
            side = 'behind' if stamp < now else 'ahead of'
            self.refused[topic] = f'its stamps are {abs(now - stamp):.3g} s {side} the clock'
            return False
        # A stamp may lead the clock a little: a simulator's readings can overtake its /clock.
        stamp = now if stamp is None else stamp
        taken = min(stamp, now)
        if not sensor.latched and (stamp <= self._started or taken < self._taken[topic]):
            return False
        if stamp > self._since or not sensor.waits:
            self._awaited.discard(topic)
        is_new, self._taken[topic] = taken > self._taken[topic], taken
        self.refused.pop(topic, None)
        self._detections.topics[topic].update(message)
        if self.action is not None:
            self._protect()
        return is_new

    def awaited(self) -> list[str]:
        """The topics that have no reading yet from after the last action or stop."""
        return sorted(self._awaited)

    def unknown(self) -> list[str]:
        """The features and rewards that the latest readings leave unknown."""
        names = []
        for topic in self._detections.topics.values():
            if topic.has_unknown:
                names += [topic.problem] if topic.problem else topic.unknown()
        for term in self._sampled:
            if math.isnan(self._value(term)):
                names.append(f'the reward from {term.topic}')
        if not math.isfinite(self._sum):
            names += [f'the reward from {term.topic}' for term in self._summed]
        return names

    def is_ending(self) -> bool:
        """Whether the step under way is the episode's last."""
        return bool(self._endings) or self._steps + 1 == self.robot.episode.steps

    def observe(self) -> Outcome:
        """End the step. With no action under way, just look."""
        if topics := self.awaited():
            raise InputError(f'no reading since the last action on {listed(topics)}')
        if names := self.unknown():
            raise InputError(f'unknown: {listed(names)}')
        for feature in self._endings:
            self._detections.hold(feature)
        reward = 0.0
        if self.action is not None:
            reward = self._reward(self.action)
            self._open_account()
            self._steps += 1
        episode = self.robot.episode
        terminated = any(map(self._detections.is_on, episode.end))
        truncated = not terminated and self._steps >= (episode.steps or math.inf)
        features = self._detections.bits(self.robot.schema.features)
        return Outcome(features, reward, terminated, truncated, self._legal())

    def _await_readings(self, since: float) -> None:
        self._since = since
        self._awaited = {
            topic
            for topic, sensor in self.robot.sensors.items()
            if self._taken[topic] <= (since if sensor.waits else -math.inf)
        }

    def _protect(self) -> None:
        """Stop for the rest of the step once a guard forbids its action or the episode is over."""
        for feature in self._watched:
            if self._detections.is_on(feature):
                self.cut_by, self.commands = self.cut_by or feature, self.robot.actions.stop
                if feature in self.robot.episode.end:
                    self._endings.add(feature)

    def _legal(self) -> Bits:
        legal = np.ones(len(self.robot.actions.names), bool)
        for guard in self.robot.actions.guards:
            if self._detections.is_on(guard.feature):
                legal &= ~guard.forbidden
        return legal

    def _value(self, term: MeasuredReward) -> float:
        return _number(self._detections.topics[term.topic].value(term.measure))

    def _open_account(self) -> None:
        """From here on, rewards go to the next observation."""
        self._sum = 0.0
        self._before = [self._value(term) for term in self._sampled]

    def _reward(self, action: int) -> float:
        total = self._sum
        for term, before in zip(self._sampled, self._before):
            total += term.amount(self._value(term), before)
        for fixed in self.robot.rewards.fixed:
            if (fixed.actions is None or fixed.actions[action]) and (
                fixed.feature is None or self._detections.is_on(fixed.feature)
            ):
                total += fixed.value
        return total


def _number(value: Any) -> float:
    """A measured value as a part of a reward, where an infinity is as unusable as an unknown."""
    return float(value) if value is not None and math.isfinite(value) else math.nan
