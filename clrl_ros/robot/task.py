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
from clrl_ros.robot.file.definition import scored_features
from clrl_ros.robot.file.rewards import RewardInputs
from clrl_ros.robot.file.robot_file import Robot
from clrl_ros.robot.message_types import stamp_of
from clrl_ros.robot.reward_account import RewardAccount
from clrl_ros.robot.sensing.detections import Detections
from clrl_ros.robot.sensing.stamps import skew_of


class RobotTask:
    """Call `restart`, then in turn `receive` (any number of times), `observe` and `apply`."""

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        measured = robot.rewards.measured
        sampled = ((term.topic, term.measure) for term in measured if term.use != 'sum')
        self._detections = Detections(robot, sampled)
        self._account = RewardAccount(measured, self._detections)
        self._scored = scored_features(robot.rewards, robot.episode)
        self.frames = self._detections.frames
        self.skews: dict[str, float] = {}
        """By how many seconds the stamps lead the clock, on the topics that are refused for it."""
        self.restart(-math.inf)

    def restart(self, now: float) -> None:
        """Start an episode. Readings taken until now are never used, but for latched ones."""
        for topic, sensor in self.robot.sensors.items():
            if not sensor.latched:
                self._detections.topics[topic].forget()
        self._started = now
        self._steps = 0
        self._endings: set[str] = set()
        self.pause(now)

    def forget_surroundings(self) -> None:
        """The robot has been put somewhere else, so what was near it no longer is."""
        for topic in self._detections.topics.values():
            topic.memory.clear()

    def pause(self, now: float) -> None:
        """Stop, and drop the step under way with its reward."""
        self.action: int | None = None
        """The action under way, which the next observation is credited to."""
        self.commands: Commands = self.robot.actions.stop
        """What belongs on the wire now."""
        self.cut_by: str | None = None
        """The guard, the end feature or the person that has stopped the action before its time."""
        self._previous_action: int | None = None
        self._account.open()
        self._await_readings(now)

    def apply(self, action: int, now: float) -> Commands:
        """Begin a step, and return its commands."""
        if self.action is None:
            self._account.open()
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
        if self.action is not None and topic in self.robot.rewards.summed_topics:
            self._account.add(topic, message)
        sensor = self.robot.sensors.get(topic)
        if sensor is None:
            return False
        if skew := skew_of(message, sensor, now):
            self.skews[topic] = skew
            return False
        self.skews.pop(topic, None)
        # A stamp may lead the clock a little: a simulator's readings can overtake its /clock.
        stamp = (stamp_of(message) if sensor.stamp and not sensor.latched else None) or now
        if stamp <= self._started and not sensor.latched:
            return False
        detections = self._detections.topics[topic]
        # A latched message is the newest by its arrival, even if the clock has gone back.
        before, taken = detections.taken, math.inf if sensor.latched else min(stamp, now)
        jumping = self._account.bank_before_jump(topic, message, now)
        is_used = self._detections.update(topic, message, taken, now)
        self._account.go_on_after_jump(jumping)
        is_whole = is_used and detections.taken == taken
        if detections.taken > self._oldest(topic) or (is_whole and stamp > self._since):
            self._awaited.discard(topic)
        if self.action is not None:
            self._protect()
        return detections.taken > before

    def follow_transforms(self, now: float) -> None:
        """Take again the values that depend on tf, which may have moved or gone stale."""
        if self._detections.following:
            self._detections.follow(now)
            if self.action is not None:
                self._protect()

    def awaited(self) -> list[str]:
        """The topics that have no reading yet from after the last action or stop."""
        return sorted(self._awaited)

    def late_parts(self, topic: str) -> list[str]:
        """What the topic's messages have long left out, such as a joint."""
        return self._detections.topics[topic].late_parts()

    def unknown(self) -> list[str]:
        """The features and rewards that the latest readings leave unknown, or the causes."""
        names, explained = [], set()
        for name, topic in self._detections.topics.items():
            if topic.has_unknown:
                names += topic.problems() or topic.unknown()
                explained |= {name} if topic.problems() else set()
        return names + [
            f'the reward from {t}' for t in self._account.unknown() if t not in explained
        ]

    def endings(self) -> list[str]:
        """The features that end an episode, and are on."""
        return list(filter(self._detections.is_on, self.robot.episode.end))

    def legal(self) -> Bits:
        """The actions that no guard forbids now."""
        legal = np.ones(len(self.robot.actions.names), bool)
        for guard in self.robot.actions.guards:
            if self._detections.is_on(guard.feature):
                legal &= ~guard.forbidden
        return legal

    def cut(self, cause: str) -> None:
        """Stop for the rest of the step, which still counts as its action's."""
        self.cut_by, self.commands = self.cut_by or cause, self.robot.actions.stop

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
        episode, reward = self.robot.episode, 0.0
        on = frozenset(filter(self._detections.is_on, self._scored))
        stored = self.robot.stored
        measured = {name: float(self._detections.is_on(name)) for name in stored.bits}
        measured |= {name: self._detections.number(d) for name, d in stored.numbers.items()}
        if self.action is not None:
            amounts = self._account.amounts()
            measured |= {name: amounts[index] for name, index in stored.amounts.items()}
            inputs = RewardInputs(self.action, self._previous_action, on, amounts)
            reward = self.robot.rewards.score(inputs)
            self._previous_action = self.action
            self._account.open()
            self._steps += 1
        terminated = not on.isdisjoint(episode.end)
        truncated = not terminated and self._steps >= (episode.steps or math.inf)
        sensed = self._detections.sensed(self.robot.schema)
        result = episode.result(on)
        return Outcome(sensed, reward, terminated, truncated, self.legal(), result, measured)

    def _await_readings(self, since: float) -> None:
        self._since = since
        topics = self._detections.topics
        self._awaited = {name for name in topics if topics[name].taken <= self._oldest(name)}

    def _oldest(self, topic: str) -> float:
        """The time after which a topic's reading must be taken, for the next observation."""
        return self._since if self.robot.sensors[topic].waits else -math.inf

    def _protect(self) -> None:
        """Stop for the rest of the step once a guard forbids its action or the episode is over."""
        for feature in self._watched:
            if self._detections.is_on(feature):
                self.cut(feature)
                if feature in self.robot.episode.end:
                    self._endings.add(feature)
