"""Cut a recording of raw sensor and command topics into the steps of a robot file's task."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from clrl_ros.errors import InputError
from clrl_ros.protocol.transition import Outcome, Transition
from clrl_ros.robot.bags.bag import Bag
from clrl_ros.robot.bags.command_match import STOP, CommandMatcher
from clrl_ros.robot.bags.transforms import placed_messages
from clrl_ros.robot.control.timeouts import Timeouts
from clrl_ros.robot.file.robot_file import Robot
from clrl_ros.robot.sensing.survey import bag_faults
from clrl_ros.robot.task import RobotTask

_CLOCK = '/clock'
_SHORTEST_STEP = 0.75  # periods for which a command must hold to count as a step
_ONE_SHOT = 1.5  # periods for which a command that is not repeated is taken to hold


class Demonstration:
    """A drive as transitions. `skipped` gives the seconds that made none, by cause."""

    def __init__(self, robot: Robot, bag: Bag) -> None:
        self._robot, self._bag = robot, bag
        commands = [c for commands in robot.actions.commands for c in commands]
        self._repeats = {command.topic: command.repeat for command in commands}
        self._topics = {*robot.sensors, *robot.rewards.summed_topics, *self._repeats}
        if faults := bag_faults(robot, bag, sorted(self._topics)):
            raise InputError('; '.join(faults.values()))
        if not bag_faults(robot, bag, [robot.emergency_stop]):
            self._topics.add(robot.emergency_stop)
        self._matcher = CommandMatcher(robot.actions)
        self._task = RobotTask(robot)
        self._timeouts = Timeouts(robot, 0.0, 0.0)
        self._command: int | None = None
        self._command_until = self._began = -math.inf
        self._start: Outcome | None = None
        self._emergency = False
        self._skewed: dict[str, str] = {}
        self.skipped: dict[str, float] = defaultdict(float)

    def __iter__(self) -> Iterator[Transition]:
        clock, before, cause = None, 0.0, None
        frames = self._task.frames if self._robot.scans else None
        for topic, message, time in placed_messages(self._bag, {*self._topics, _CLOCK}, frames):
            if topic == _CLOCK:
                clock = message.clock.sec + message.clock.nanosec * 1e-9
                continue
            now = time if clock is None else clock
            if cause:
                self.skipped[cause] += time - before
            if self._timeouts.jump(now, time):
                self._task.restart(-math.inf)
            is_over = self._take(topic, message, now, time)
            if self._task.action is not None and (step := self._end_step(now, time, is_over)):
                yield step
            before, cause = time, None if self._task.action is not None else self._begin(now, time)

    def _take(self, topic: str, message: Any, now: float, time: float) -> bool:
        """Take a message in; return whether it ends the action under way."""
        if topic == self._robot.emergency_stop:
            self._emergency = bool(message.data)
        if self._task.receive(topic, message, now):
            self._timeouts.heard(topic, time)
        elif topic in self._task.refused:
            self._skewed[topic] = 'its stamps are far from the times in the bag'
        if topic not in self._repeats:
            return False
        repeats, robot = self._repeats[topic], self._robot
        self._command = self._matcher.match(topic, message)
        self._command_until = now + (robot.timeout if repeats else _ONE_SHOT * robot.period)
        if self._command == STOP and self._task.cut_by:
            return False  # the task itself asks for this stop
        return self._command != self._task.action or not repeats

    def _problem(self, now: float, time: float) -> str | None:
        if self._emergency:
            return 'emergency stop'
        if silence := self._timeouts.silence(time, self._skewed):
            return silence
        if self._task.unknown():
            return 'a feature or reward is unknown'
        return 'no command' if now > self._command_until else None

    def _end_step(self, now: float, time: float, is_over: bool) -> Transition | None:
        task, start, action = self._task, self._start, self._task.action
        assert start is not None and action is not None
        shortest = self._robot.period * (_SHORTEST_STEP if is_over else 1)
        is_whole = now - self._began >= shortest and not task.awaited()
        if self._problem(now, time) or (is_over and not is_whole):
            self.skipped['commands held for less than a step'] += is_over * (now - self._began)
            task.pause(-math.inf)
        elif is_whole:
            end = task.observe()
            task.pause(-math.inf)
            if end.ended:
                task.restart(now)
            return Transition.between(start, action, end)
        return None

    def _begin(self, now: float, time: float) -> str | None:
        """Begin a step from the latest readings, or say why not."""
        if problem := self._problem(now, time):
            return problem
        if self._command is None or self._command == STOP:
            return 'standing' if self._command == STOP else 'commands unlike any action'
        self._start = self._task.observe()
        if self._start.ended:
            self._task.restart(now)
            return 'the episode is over'
        self._task.apply(self._command, now)
        self._began = now
        return None
