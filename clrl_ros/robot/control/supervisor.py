"""When a robot may move, when it is observed, and why it stands.

Steps are timed on the robot's clock, which may be simulated. Time-outs run on the steady clock,
so they fire even when that one stands still. But a simulator that is stepped does nothing
until it is asked, so there they run on its clock.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clrl_ros.errors import listed
from clrl_ros.protocol.transition import RESULTS, Outcome
from clrl_ros.robot.control.baseline import Baseline
from clrl_ros.robot.control.pace import Pace
from clrl_ros.robot.control.repeater import Repeater
from clrl_ros.robot.control.stepping import Stepping
from clrl_ros.robot.control.takeover import NOTHING_ALLOWED, Takeover
from clrl_ros.robot.control.timeouts import Timeouts
from clrl_ros.robot.file.commands import Commands
from clrl_ros.robot.file.episode import ServiceCall
from clrl_ros.robot.file.robot_file import Robot
from clrl_ros.robot.sensing.stamps import LIVE_REMEDY
from clrl_ros.robot.task import RobotTask

_SHORTEST_WAIT = 0.15  # s for an answer, when slow sensors have used up the step's time-out
_LAST_MESSAGES = 0.05  # s for which a step may wait for a reward, or for the baseline
_YIELD = 2.0  # s for which a topic is left to another publisher; `ros2 topic pub` sends at 1 Hz
_INACTIVE = 'not activated; activate it, or use autostart (in a launch, clrl_autostart)'


class Port(NamedTuple):
    """The supervisor's clocks, in seconds, and its outputs."""

    now: Callable[[], float]
    steady: Callable[[], float]
    send: Callable[[Commands], None]
    ask: Callable[[Outcome, int | None, bool], None]
    """Publishes an observation, its applied action, and whether a person chose that."""
    withdraw: Callable[[], None]
    """Takes back the unanswered observation."""


class Supervisor:
    """Runs a robot's task. Call `tick` many times a period."""

    def __init__(self, robot: Robot, port: Port) -> None:
        self._robot, self._port = robot, port
        self._task = RobotTask(robot)
        self._timer = port.now if robot.step else port.steady  # of time-outs
        self._timeouts = Timeouts(self._task, port.now(), self._timer(), LIVE_REMEDY)
        self.pace = Pace(robot.period)
        self._stepping = Stepping(robot.period, robot.timeout)
        self._takeover = Takeover(robot, self._task, self.pace)
        self._baseline = Baseline(robot)
        self._repeater = Repeater(robot.command_rate, port.steady, port.send)
        self.frames = self._task.frames
        self._holds: dict[str, str] = {}
        self._overriding: set[str] = set()
        self._yielded: dict[str, float] = {}
        self._question: Outcome | None = None
        self._midway: Outcome | None = None
        """The outcome of the latest step, if its episode has yet to end."""
        self._sent_at = self._answer_by = self._applied_at = self._messages_by = -math.inf
        self._reason = _INACTIVE
        self.active = False
        self.awaits_reset = False
        self.reset = robot.episode.resets[None]
        """How the robot is to be reset after the latest episode."""
        self.needs_attention = True
        """Whether the robot stands for more than the task's own course."""
        self.steps = self.episodes = self.interruptions = 0
        self.results = dict.fromkeys(RESULTS, 0)

    @property
    def standing(self) -> str | None:
        """Why the robot stands; None while it carries out an action."""
        if self._task.action is None:
            return self._reason
        return self._task.cut_by and f'{self._task.cut_by} is on'

    @property
    def is_taken_over(self) -> bool:
        """Whether a person is in charge. They live in real time, whatever the robot's clock."""
        return self._takeover.teleop.is_in_charge(self._port.steady())

    @property
    def is_sending(self) -> bool:
        """Whether the command topics are in use, rather than left to others."""
        return self._repeater.is_sending

    @property
    def may_reset(self) -> bool:
        """Whether a reset is due and, since it may move the robot, nothing forbids motion."""
        return self.awaits_reset and self.active and not self._forbidden()

    def activate(self) -> None:
        """Allow motion, and start an episode."""
        self.active = True
        self._repeater.start()
        self.next_episode(was_moved=False)

    def deactivate(self) -> None:
        """Stop the robot, then fall silent."""
        if self.active:
            self.active = False
            self._repeater.wind_down()
            self._interrupt(_INACTIVE)
            self._repeater.renew()
            self._send()

    def hold(self, cause: str, reason: str | None, overrides: bool = False) -> None:
        """Keep the robot standing for an outside cause, until its reason is set to None.

        If it `overrides`, the stop also goes to the topics that were left to another publisher.
        """
        if reason is None:
            self._holds.pop(cause, None)
            self._overriding.discard(cause)
        elif reason != self._holds.get(cause):
            self._holds[cause] = reason
            if overrides and cause not in self._overriding:
                self._overriding.add(cause)
                self._repeater.renew()
            self.tick()

    def stop_now(self) -> None:
        """Send the stop for a hold that overrides, even if the bridge is not active."""
        if not self.active:
            self._repeater.wind_down()
        self._repeater.renew()
        self.tick()

    def yield_topic(self, topic: str, was_overwritten: bool) -> None:
        """Someone else has commanded on a topic: drop the step, and leave the topic to them.

        If a command of ours came after theirs, it must not stay in force, so the stop replaces it.
        """
        was_moving = self._task.action is not None
        self._yielded[topic] = self._port.steady() + _YIELD
        self.tick()
        if was_moving and was_overwritten:
            self._port.send(tuple(c for c in self._robot.actions.stop if c.topic == topic))

    def next_episode(self, was_moved: bool = True) -> None:
        """The robot has been reset: start over, from readings taken after this moment."""
        self.awaits_reset = False
        if was_moved:
            self._task.forget_surroundings()
        if self.active:
            self._restart('starting an episode')
            self.needs_attention = False
            self.tick()

    def receive(self, topic: str, message: Any) -> None:
        """Take in a message from a sensor or a reward topic."""
        now = self._follow_clocks()
        if self._task.receive(topic, message, now):
            self._timeouts.heard(topic, self._timer())
        self._advance(now)

    def receive_teleop(self, message: Any) -> None:
        """Take in a person's command."""
        self._takeover.teleop.hear(message, self._port.steady())
        self.tick()

    def receive_baseline(self, message: Any) -> None:
        """Take in the command that the user's controller proposes."""
        self._baseline.hear(message, self._timer())
        self.tick()

    def answer(self, action: int) -> None:
        """Carry out the learner's answer to the open observation, if it is still safe to."""
        question = self._question
        self.tick()
        if question is not None and self._question is question:
            self._begin_step(action, is_taught=False)
            self._send()

    def tick(self) -> None:
        """Check the time-outs, end the step if its time has come, and repeat the commands."""
        now = self._follow_clocks()
        self._task.follow_transforms(now)
        self._advance(now)

    def begin_simulator_step(self) -> bool:
        """Whether to call the step service now. If so, `end_simulator_step` must follow."""
        now, steady = self._port.now(), self._port.steady()
        is_idle = self._task.action is None and (self.needs_attention or self.awaits_reset)
        if not self.active or self._question is not None or steady < self._messages_by < math.inf:
            return False
        is_real_time = is_idle or self.is_taken_over
        if not self._stepping.may_call(now, steady, self.pace.is_due(now), is_real_time):
            return False
        if now - self._sent_at >= 1 / self._robot.command_rate:
            self._repeater.hurry()  # A base's own time-out runs on the simulator's clock.
            self._send()
        self._stepping.called(now, steady)
        return True

    def end_simulator_step(self) -> None:
        """The step service has answered, or has been given up on."""
        self._stepping.answered(self._port.steady())
        self.tick()

    def _follow_clocks(self) -> float:
        now = self._port.now()
        went_back = now < self._timeouts.now
        if (jump := self._timeouts.jump(now, self._timer())) and self.active:
            (self._restart if went_back else self._interrupt)(jump)
        return now

    def _advance(self, now: float) -> None:
        for topic in [t for t, until in self._yielded.items() if self._port.steady() >= until]:
            del self._yielded[topic]
            self._repeater.renew()  # The other's last command must not stay in force.
        is_paused = not (self.active and self._robot.step) or self._question is not None
        is_stalled = self._stepping.is_stalled(
            now, self._port.steady(), is_paused or self.awaits_reset
        )
        if self.active:
            if problem := self._problem(is_stalled):
                self._interrupt(problem)
            elif self.awaits_reset:
                self._await_reset()
            else:
                self._go_on(now)
        self._send()

    def _go_on(self, now: float) -> None:
        request = self._takeover.request(self._port.steady())
        must_stand = request is not None and not request.begins_step
        if self._question is not None:
            self._await_answer(self._question)
        elif not (must_stand and self._task.action is None) and self._is_step_over(now):
            self._observe()
        if request is None or self.awaits_reset:
            return
        if self._question is None and self._task.action is not None:
            self._takeover.change_step(request.action, now, self._stepping.is_under_way)
        elif must_stand:
            self._halt(NOTHING_ALLOWED)
            self.needs_attention = True
        elif self._question is not None and request.action is not None:
            self._port.withdraw()
            self._begin_step(request.action, is_taught=True)

    def _begin_step(self, action: int, is_taught: bool) -> None:
        now = self._port.now()
        (self.pace.start if self._task.action is None else self.pace.go_on)(now)
        assert self._question is not None and self._question.legal is not None
        self._takeover.note_step(action, self._question.legal, is_taught)
        self._question = None
        self._repeater.renew()
        self._applied_at, self._messages_by = self._timer(), math.inf
        self._task.apply(action, now)
        self.needs_attention = False

    def _forbidden(self) -> str | None:
        """Why the robot must not move at all, not even to be reset."""
        if self._holds:
            return '; '.join(self._holds.values())
        if self._yielded:
            return f'another publisher commands {listed(self._yielded)}; yielding to it'
        return self._takeover.teleop.silence(self._port.steady())

    def _problem(self, is_stalled: bool) -> str | None:
        if reason := self._forbidden():
            return reason
        if self.awaits_reset:
            return None
        if is_stalled:
            return 'the step service does not advance /clock; for a real robot, remove `step`'
        if silence := self._timeouts.silence(self._timer()):
            return silence
        if not self.is_taken_over and (silence := self._baseline.silence(self._timer())):
            return silence
        if self._task.action is None and self._task.awaited():
            return None  # what is unknown now may just not have been read yet
        names = self._task.unknown()
        return f'unknown: {listed(names)}' if names else None

    def _is_step_over(self, now: float) -> bool:
        if self._stepping.is_under_way or not self.pace.is_over(now, self._task.awaited()):
            return False
        return self._has_last_messages()

    def _has_last_messages(self) -> bool:
        """A reward sent along with an episode's last readings has no later step to count in.

        And a simulator that is stepped would run on before the baseline has seen its readings.
        """
        task, robot = self._task, self._robot
        awaits_advice = robot.step and robot.baseline and self._baseline.heard_at < self._timer()
        awaits_reward = robot.rewards.summed_topics and task.is_ending()
        if task.action is None or not (awaits_reward or awaits_advice):
            return True
        self._messages_by = min(self._messages_by, self._port.steady() + _LAST_MESSAGES)
        return self._port.steady() >= self._messages_by

    def _observe(self) -> None:
        applied = self._task.action
        outcome = self._task.observe()._replace(advice=self._baseline.advice(self._timer()))
        if applied is not None:
            self.pace.count_step(self._port.now())
            self.steps += 1
            self._midway = outcome if self._robot.episode.can_end else None
        if outcome.ended:
            self._end_episode(outcome, applied)
        elif applied is not None or outcome.can_act:
            self._port.ask(outcome, applied, self._takeover.is_taught)
        if outcome.ended:
            self.reset = self._robot.episode.resets[outcome.result]
            self.awaits_reset = self.reset != 'none'
            stuck = f'no episode can start while {listed(self._task.endings())} is on'
            self._restart(stuck if applied is None else 'the episode is over')
            self.needs_attention = applied is None
        elif not outcome.can_act:
            self._halt('guards forbid every action')
            self.needs_attention = True
        else:
            asked_at = self._timer()
            self._question, self._reason = outcome, 'waiting for the learner'
            last_heard = asked_at if applied is None else self._applied_at
            self._answer_by = max(last_heard + self._robot.timeout, asked_at + _SHORTEST_WAIT)

    def _end_episode(self, outcome: Outcome, applied: int | None = None) -> None:
        """Tell of the ending, even if no step led to it, unless the episode has had no step."""
        if self._midway is None:
            return
        self._midway = None
        self._port.ask(outcome, applied, self._takeover.is_taught)
        self.episodes += 1
        if outcome.result:
            self.results[outcome.result] += 1

    def _await_reset(self) -> None:
        reset = self.reset
        who = f'the service {reset.name}' if isinstance(reset, ServiceCall) else 'a person'
        self._halt(f'the episode is over; waiting for {who} to reset the robot')
        self.needs_attention = reset == 'person'

    def _await_answer(self, question: Outcome) -> None:
        if self._timer() < self._answer_by:
            return
        if self._task.action is not None:
            self._interrupt('the learner is late')
            return
        self.needs_attention = True
        # A standing robot's observation may be answered for as long as it is still true.
        seen = self._task.observe()
        if (
            seen.ended
            or not np.array_equal(seen.features, question.features, equal_nan=True)
            or np.any(seen.legal != question.legal)
        ):
            self._observe()

    def _interrupt(self, reason: str) -> None:
        self.interruptions += self._task.action is not None
        self.needs_attention = True
        self._halt(reason)

    def _halt(self, reason: str) -> None:
        if self._question is not None:
            self._port.withdraw()
        if self._task.action is not None:
            now = self._port.now()
            self._task.pause(now)
            self.pace.start(now)
        self._question, self._reason = None, reason

    def _restart(self, reason: str) -> None:
        self._halt(reason)
        if self._midway:
            self._end_episode(self._midway._replace(reward=0.0, truncated=True))
        now = self._port.now()
        self._task.restart(now)
        self._takeover.is_taught = False
        self.pace.start(now)

    def _send(self) -> None:
        if self._repeater.send(self._task.commands, () if self._overriding else self._yielded):
            self._sent_at = self._port.now()
