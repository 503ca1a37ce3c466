"""When a robot may move, when it is observed, and why it stands.

Steps are timed on the robot's clock, which may be simulated. Watchdogs run on the steady clock,
so they fire even when that one stands still.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clrl_ros.errors import listed
from clrl_ros.protocol.transition import Outcome
from clrl_ros.robot.control.watchdog import Watchdog
from clrl_ros.robot.file.actions import Commands
from clrl_ros.robot.file.robot_file import ResetService, Robot
from clrl_ros.robot.task import RobotTask

_SHORTEST_WAIT = 0.15  # s for an answer, when slow sensors have used up the step's time-out
_SLACK = 0.02  # s of the learner's latency that a step makes up for
_LAST_REWARDS = 0.05  # s for which an episode's last step waits for reward messages
_LAST_STOPS = 0.25  # s for which the stop is repeated after deactivation
_INACTIVE = 'not activated; activate it, or start it with autostart'


class Port(NamedTuple):
    """The supervisor's clocks, in seconds, and its outputs."""

    now: Callable[[], float]
    steady: Callable[[], float]
    send: Callable[[Commands], None]
    ask: Callable[[Outcome, int | None], None]
    """Publishes an observation with its applied action, in place of any that is unanswered."""
    withdraw: Callable[[], None]
    """Takes back the unanswered observation."""


class Supervisor:
    """Runs a robot's task. Call `tick` many times a period."""

    def __init__(self, robot: Robot, port: Port) -> None:
        self._robot, self._port = robot, port
        self._task = RobotTask(robot)
        self._watchdog = Watchdog(robot, port.now(), port.steady())
        self._holds: dict[str, str] = {}
        self._question: Outcome | None = None
        self._due = self._answer_by = self._applied_at = self._repeat_at = -math.inf
        self._silent_from = self._rewards_by = -math.inf
        self._sent: Commands | None = None
        self._reason = _INACTIVE
        self.active = False
        self.awaits_reset = False
        self.needs_attention = True
        """Whether the robot stands for more than the task's own course."""
        self.steps = self.episodes = self.interruptions = 0

    @property
    def standing(self) -> str | None:
        """Why the robot stands; None while it carries out an action."""
        if self._task.action is None:
            return self._reason
        return self._task.cut_by and f'{self._task.cut_by} is on'

    @property
    def is_sending(self) -> bool:
        """Whether the command topics are in use, rather than left to others."""
        return self._port.steady() < self._silent_from

    @property
    def may_reset(self) -> bool:
        """Whether a reset is due and, since it may move the robot, nothing forbids motion."""
        return self.awaits_reset and self.active and not self._holds

    def activate(self) -> None:
        """Allow motion, and start an episode."""
        self.active, self._silent_from = True, math.inf
        self.next_episode()

    def deactivate(self) -> None:
        """Stop the robot, then fall silent."""
        if self.active:
            self.active, self._silent_from = False, self._port.steady() + _LAST_STOPS
            self._interrupt(_INACTIVE)
            self._sent = None
            self._send()

    def hold(self, cause: str, reason: str | None) -> None:
        """Keep the robot standing for an outside cause, until its reason is set to None."""
        if reason is None:
            self._holds.pop(cause, None)
        else:
            self._holds[cause] = reason
            self.tick()

    def next_episode(self) -> None:
        """The robot has been reset: start over, from readings taken after this moment."""
        self.awaits_reset = False
        if self.active:
            self._restart('starting an episode')
            self.needs_attention = False
            self.tick()

    def receive(self, topic: str, message: Any) -> None:
        """Take in a message from a sensor or a reward topic."""
        now = self._follow_clocks()
        if self._task.receive(topic, message, now):
            self._watchdog.heard(topic, self._port.steady())
        self._advance(now)

    def answer(self, action: int) -> None:
        """Carry out the learner's answer to the open observation, if it is still safe to."""
        question = self._question
        self.tick()
        if question is None or self._question is not question:
            return
        now, period = self._port.now(), self._robot.period
        # Steps keep to their grid, unless that would cut a real part off this one.
        slack = 0.0 if self._task.action is None else min(period / 2, _SLACK)
        self._due = max(self._due + period, now + period - slack)
        self._question = self._sent = None
        self._applied_at, self._rewards_by = self._port.steady(), math.inf
        self._task.apply(action, now)
        self.needs_attention = False
        self._send()

    def tick(self) -> None:
        """Run the watchdogs, end the step if its time has come, and repeat the commands."""
        self._advance(self._follow_clocks())

    def _follow_clocks(self) -> float:
        now = self._port.now()
        went_back = now < self._watchdog.now
        if (jump := self._watchdog.jump(now, self._port.steady())) and self.active:
            (self._restart if went_back else self._interrupt)(jump)
        return now

    def _advance(self, now: float) -> None:
        if self.active:
            if problem := self._problem():
                self._interrupt(problem)
            elif self.awaits_reset:
                self._await_reset()
            elif self._question is not None:
                self._await_answer(self._question)
            elif now >= self._due and not self._task.awaited() and self._has_all_rewards():
                self._observe()
        self._send()

    def _problem(self) -> str | None:
        if self._holds:
            return '; '.join(self._holds.values())
        if self.awaits_reset:
            return None
        if silence := self._watchdog.silence(self._port.steady(), self._task.refused):
            return silence
        if self._task.action is None and self._task.awaited():
            return None  # what is unknown now may just not have been read yet
        names = self._task.unknown()
        return f'unknown: {listed(names)}' if names else None

    def _has_all_rewards(self) -> bool:
        """A reward sent along with an episode's last readings has no later step to count in."""
        task = self._task
        if task.action is None or not (task.is_ending() and self._robot.rewards.summed_topics):
            return True
        self._rewards_by = min(self._rewards_by, self._port.steady() + _LAST_REWARDS)
        return self._port.steady() >= self._rewards_by

    def _observe(self) -> None:
        applied, outcome = self._task.action, self._task.observe()
        can_act = bool(np.any(outcome.legal))
        if applied is not None or (can_act and not outcome.ended):
            self._port.ask(outcome, applied)
            self.steps += applied is not None
        if outcome.ended:
            self.episodes += applied is not None
            self.awaits_reset = self._robot.episode.reset != 'none'
            self._restart('the episode is over')
            self.needs_attention = applied is None
        elif not can_act:
            self._halt('guards forbid every action')
            self.needs_attention = True
        else:
            steady = self._port.steady()
            self._question, self._reason = outcome, 'waiting for the learner'
            last_heard = steady if applied is None else self._applied_at
            self._answer_by = max(last_heard + self._robot.timeout, steady + _SHORTEST_WAIT)

    def _await_reset(self) -> None:
        reset = self._robot.episode.reset
        who = f'the service {reset.name}' if isinstance(reset, ResetService) else 'a person'
        self._halt(f'the episode is over; waiting for {who} to reset the robot')
        self.needs_attention = reset == 'person'

    def _await_answer(self, question: Outcome) -> None:
        if self._port.steady() < self._answer_by:
            return
        if self._task.action is not None:
            self._interrupt('the learner is late')
            return
        self.needs_attention = True
        # A standing robot's observation may be answered for as long as it is still true.
        seen = self._task.observe()
        if (
            seen.ended
            or np.any(seen.features != question.features)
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
            self._due = now + self._robot.period
        self._question, self._reason = None, reason

    def _restart(self, reason: str) -> None:
        self._halt(reason)
        now = self._port.now()
        self._task.restart(now)
        self._due = now + self._robot.period

    def _send(self) -> None:
        commands, steady = self._task.commands, self._port.steady()
        is_new = commands is not self._sent
        if self.is_sending and (is_new or steady >= self._repeat_at):
            self._port.send(commands if is_new else tuple(c for c in commands if c.repeat))
            interval = 1 / self._robot.command_rate
            on_time = not is_new and steady < self._repeat_at + interval
            self._repeat_at = (self._repeat_at if on_time else steady) + interval
            self._sent = commands
