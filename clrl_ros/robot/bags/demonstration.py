"""Cut a recording of raw sensor and command topics into the steps of a robot file's task."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from clrl_ros.errors import InputError, listed, without_figures
from clrl_ros.protocol.logged_step import OTHER, TEACHER, LoggedStep
from clrl_ros.protocol.transition import Outcome, Transition
from clrl_ros.robot.bags.bag import Bag
from clrl_ros.robot.bags.drivers import Drivers
from clrl_ros.robot.bags.mean_command import MeanCommand
from clrl_ros.robot.bags.playback import play
from clrl_ros.robot.command_match import STOP, CommandMatcher, is_glide
from clrl_ros.robot.control.pace import LEEWAY, Pace
from clrl_ros.robot.control.timeouts import Timeouts
from clrl_ros.robot.file.robot_file import Robot
from clrl_ros.robot.sensing.stamps import BAG_REMEDY
from clrl_ros.robot.sensing.survey import bag_faults
from clrl_ros.robot.task import RobotTask

_SHORTEST_STEP = 1 - LEEWAY  # periods for which a command must hold to count as a step
_ONE_SHOT = 1.5  # periods for which a command that is not repeated is taken to hold
_UNLIKE = 'commands unlike any action'


class Demonstration:
    """A drive as steps. `skipped` gives the seconds that made none, by cause.

    Steps end as the bridge ends them, and also where the command changes. Time-outs run on the
    robot's clock, so a simulator may have paused or run at any speed.
    """

    def __init__(self, robot: Robot, bag: Bag) -> None:
        self._robot, self._bag = robot, bag
        commands = [c for commands in robot.actions.commands for c in commands]
        self._repeats = {command.topic: command.repeat for command in commands}
        self._topics = {*robot.sensors, *robot.rewards.summed_topics, *self._repeats}
        if faults := bag_faults(robot, bag, sorted(self._topics)):
            raise InputError('; '.join(faults.values()))
        if not bag_faults(robot, bag, [robot.emergency_stop]):
            self._topics.add(robot.emergency_stop)
        self._drivers = Drivers(robot, bag)
        self._topics |= self._drivers.topics
        self._matcher, self._mean = CommandMatcher(robot.actions), MeanCommand()
        self._is_blended = False
        """Whether an analogue command has moved within the step, whose action is then its mean."""
        self._task = RobotTask(robot)
        self._timeouts = Timeouts(self._task, 0.0, 0.0, BAG_REMEDY)
        self.pace = Pace(robot.period)
        self._command: int | None = None
        self._command_until = self._observed_at = -math.inf
        self._changed_at: float | None = None
        """When the command of the step under way gave way to another."""
        self._start: Outcome | None = None
        self._last_end: Outcome | None = None
        self._emergency = False
        self._causes: dict[str, str] = {}
        self.skipped: dict[str, float] = defaultdict(float)

    def __iter__(self) -> Iterator[LoggedStep]:
        task, before, cause = self._task, 0.0, None
        frames = task.frames if self._robot.needs_tf else None
        for topic, message, now, _ in play(self._bag, self._topics, frames):
            if cause:
                self._skip(cause, max(now - before, 0.0))
            # The bridge has a timer, which would have ended these steps between two messages.
            while task.action is not None and not task.awaited() and self.pace.due < now:
                if self._problem(self.pace.due):
                    break
                yield from self._end_step(self.pace.due)
            if self._timeouts.jump(now, now):
                task.restart(-math.inf)
            self._take(topic, message, now)
            if task.action is not None and self._is_whole(now):
                yield from self._end_step(now)
            before, cause = now, None if task.action is not None else self._begin(now)

    def _take(self, topic: str, message: Any, now: float) -> None:
        task, robot = self._task, self._robot
        if topic == robot.emergency_stop:
            self._emergency = bool(message.data)
        if topic in self._drivers.topics:
            self._drivers.hear(topic, message, now)
        task.follow_transforms(now)
        if task.receive(topic, message, now):
            self._timeouts.heard(topic, now)
        if topic in self._repeats:
            repeats = self._repeats[topic]
            command = self._matcher.read(topic, message)
            is_analogue = repeats and is_glide(self._mean.latest, command)
            self._mean.add(command, now)
            self._command = self._matcher.match(command).action
            self._command_until = now + (robot.timeout if repeats else _ONE_SHOT * robot.period)
            is_asked_for = self._command == STOP and task.cut_by
            is_new = self._command != task.action or not repeats
            if task.action is not None and is_new and not is_asked_for:
                self._change_command(now, is_analogue)

    def _change_command(self, now: float, is_analogue: bool) -> None:
        period, held = self._robot.period, now - self.pace.began
        if is_analogue:
            self._is_blended = True
        elif now - self._observed_at < LEEWAY * period:
            self._apply(now, is_on_grid=False)  # It is the answer to that observation.
        elif held < _SHORTEST_STEP * period:
            self._drop('commands held for less than a step', now)
        elif self._changed_at is None:
            self._changed_at = now

    def _problem(self, now: float) -> str | None:
        if self._emergency:
            return 'emergency stop'
        if silence := self._timeouts.silence(now):
            return silence
        if names := self._task.unknown():
            return f'unknown: {listed(names)}'
        return 'no command' if now > self._command_until else None

    def _is_whole(self, now: float) -> bool:
        """Whether the step under way has ended. One that cannot end well is dropped."""
        awaited = self._task.awaited()
        if problem := self._problem(now):
            self._drop(problem, now)
        elif self._changed_at is None:
            return self.pace.is_over(now, awaited)
        elif now - self._changed_at > LEEWAY * self._robot.period:
            self._drop('commands that changed before every sensor had a new reading', now)
        else:
            return not awaited
        return False

    def _drop(self, cause: str, now: float) -> None:
        self._skip(cause, now - self.pace.began)
        self._task.pause(-math.inf)

    def _skip(self, cause: str, seconds: float) -> None:
        """Causes that differ only in their figures count as the first of them."""
        self.skipped[self._causes.setdefault(without_figures(cause), cause)] += seconds

    def _end_step(self, now: float) -> Iterator[LoggedStep]:
        if self._is_blended:
            mean = self._matcher.match(self._mean.until(now)).action
            if mean is None or mean == STOP:
                self._drop('standing' if mean == STOP else _UNLIKE, now)
                return
            self._task.action = mean
        start, action, end = self._start, self._task.action, self._observe(now)
        assert start is not None and action is not None
        self.pace.count_step(now)
        follows = start is self._last_end
        self._start, self._last_end, self._observed_at = end, end, now
        if end.ended:
            self._task.restart(now)
        else:
            self._apply(now, is_on_grid=self._changed_at is None)
        is_taught = self._drivers.is_teacher(now)
        transition = Transition.between(start, action, end, is_taught)
        yield LoggedStep(
            transition, TEACHER if is_taught else OTHER, start.legal, end.result, follows
        )

    def _observe(self, now: float) -> Outcome:
        return self._task.observe()._replace(advice=self._drivers.baseline.advice(now))

    def _apply(self, now: float, is_on_grid: bool) -> None:
        """Go on from the latest observation with the command in force, if that is an action."""
        self._changed_at, self._is_blended = None, False
        self._mean.restart(now)
        if self._command is None or self._command == STOP:
            self._task.pause(-math.inf)
        else:
            self._task.apply(self._command, now)
            (self.pace.go_on if is_on_grid else self.pace.start)(now)

    def _begin(self, now: float) -> str | None:
        """Begin a step from the latest readings, or say why not."""
        if problem := self._problem(now):
            return problem
        if self._command is None or self._command == STOP:
            return 'standing' if self._command == STOP else _UNLIKE
        if topics := self._task.awaited():
            return f'waiting for {listed(topics)}'
        self._start, self._observed_at = self._observe(now), now
        if self._start.ended:
            self._task.restart(now)
            return 'the episode is over'
        self._apply(now, is_on_grid=False)
        return None
