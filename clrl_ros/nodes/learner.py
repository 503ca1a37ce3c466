"""The `learner` node: it reads a schema, then answers observations and learns from them."""

import math
import sys
import time
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from clrl_ros.errors import InputError
from clrl_ros.learning.algorithms import learner_type, load_learner, open_learner
from clrl_ros.learning.keeper import Keeper
from clrl_ros.learning.learner import Learner
from clrl_ros.learning.responder import Responder
from clrl_ros.nodes.learning.run_recorder import RunRecorder
from clrl_ros.nodes.learning.saving import Saving
from clrl_ros.nodes.learning.schema_watch import SchemaWatch
from clrl_ros.nodes.startup.parameters import declare, read_settings, refuse_unknown_parameters
from clrl_ros.nodes.startup.process import NodeWithCleanup, request_exit, run_node, steady_timer
from clrl_ros.nodes.startup.settings import LearnerNodeSettings
from clrl_ros.nodes.topics.diagnostics import ERROR, OK, WARN, Diagnostics, State
from clrl_ros.nodes.topics.messages import RELIABLE, Outlet, stamped, status
from clrl_ros.protocol.logged_step import EXPLORING, FROZEN, TRIAL, OpenSteps
from clrl_ros.protocol.observation import Observation, answer_values, parse_observation
from clrl_ros.protocol.schema import Schema
from clrl_ros.runs.decision import decide, sensed_line
from clrl_ros.runs.run_folder import CHECKPOINT, checkpoint_file, new_run_path
from clrl_ros.runs.scoreboard import Scoreboard

_RELEVANCE_PERIOD = 0.5
_SCORE_PERIOD = 30.0
_SILENCE = 5.0
_FROZEN_MARK = 'frozen'
"""A file in the run folder, so that a learner which crashes while frozen restarts frozen."""


class LearnerNode(NodeWithCleanup):
    """Knows no robot and no task."""

    def __init__(self, **options: Any) -> None:
        super().__init__('learner', **options)
        self._responder: Responder | None = None
        self._latest: Observation | None = None
        self._earlier_run: str | None = None
        self._transitions = 0
        self.finished = False
        """Whether it has done all that it was to do, and answers no more."""
        self._open_steps = OpenSteps()
        self._logged_score = Scoreboard().lines()
        self._period: float | None = None
        self._heard_at = -math.inf
        self._early: deque[DiagnosticArray] = deque(maxlen=RELIABLE.depth)
        self._diagnostics = Diagnostics(self, self._state)
        complain = self._diagnostics.complain
        self._saving = Saving(self, self._configure(), self.settings.save_interval, complain)
        self.recording = RunRecorder(self.settings, complain)
        self.cleanup.callback(self._close)
        self.cleanup.callback(self._log_score)
        self._schemas = SchemaWatch(self, self._on_schema, complain)
        self._actions = Outlet(self, 'action')
        self._relevance = self.create_publisher(DiagnosticArray, 'relevance', 10)
        self.create_subscription(DiagnosticArray, 'observation', self._on_observation, RELIABLE)
        self.create_service(Trigger, '~/explain', self._explain)
        self.add_on_set_parameters_callback(self._check_parameters)
        self.add_post_set_parameters_callback(self._apply_parameters)
        steady_timer(self, _RELEVANCE_PERIOD, self._publish_relevance)
        steady_timer(self, _SCORE_PERIOD, self._log_score)
        self.get_logger().info(
            f'waiting for a schema; the checkpoint is {self.settings.checkpoint}'
        )

    @property
    def learner(self) -> Learner | None:
        """The learner, once a schema has come."""
        return self._responder.learner if self._responder else None

    def _close(self) -> None:
        """Save, and end the learner's background work."""
        try:
            self._saving.close()
        finally:
            self.recording.close()
            if self.learner:
                self.learner.close()

    def _configure(self) -> Keeper:
        """Declare the parameters, whose defaults are those of the checkpoint if there is one."""
        given = read_settings(self, LearnerNodeSettings)
        folder = Path(given.run_folder or new_run_path(given.task)).expanduser().absolute()
        keeper = Keeper(checkpoint_file(given.checkpoint or folder / CHECKPOINT).absolute())
        saved = load_learner(keeper.path) if keeper.path.exists() else None
        self.resumed_steps = saved.steps if saved else 0
        defaults = {'algorithm': saved.algorithm, 'seed': saved.seed} if saved else {}
        self._frozen_mark = folder / _FROZEN_MARK
        self.settings = replace(
            read_settings(self, LearnerNodeSettings, defaults),
            learning=given.learning and not self._frozen_mark.exists(),
            checkpoint=str(keeper.path),
            run_folder=str(folder),
        )
        kind = learner_type(self.settings.algorithm).settings_type
        usual = (saved.settings if saved and type(saved.settings) is kind else kind()).as_dict()
        chosen = read_settings(self, kind, usual)
        self._changed_settings = dict(chosen.as_dict().items() - usual.items())
        declare(self, self.settings, writable=['learning'])
        declare(self, chosen)
        refuse_unknown_parameters(self)
        if self.settings.learning:
            keeper.claim()
        elif not saved:
            raise InputError(f'learning is false, but there is no checkpoint at {keeper.path}')
        return keeper

    def _on_schema(self, schema: Schema, period: float | None) -> None:
        if self._responder is None:
            own, settings = self.settings, self._changed_settings
            try:
                learner = open_learner(own.checkpoint, schema, own.algorithm, own.seed, settings)
                self.recording.start(learner)
            except InputError as error:
                request_exit(error)
                return
            self._responder = Responder(learner, own.learning)
            self._saving.start(learner)
            start = f'resuming at step {learner.steps:,}' if learner.steps else 'starting afresh'
            kinds = ('features', 'readings', 'actions')
            sizes = ', '.join(f'{len(getattr(schema, kind)):,} {kind}' for kind in kinds)
            self.get_logger().info(f'{own.algorithm}: {start}, with {sizes}')
        if period and not self._period:
            self._responder.learner.refit_in_background()
        self._period = period or self._period
        while self._early:
            self._on_observation(self._early.popleft())

    def _on_observation(self, message: DiagnosticArray) -> None:
        responder = self._responder
        if responder is None:
            self._early.append(message)
            return
        if self._schemas.problem or self.finished:
            return
        try:
            observation = parse_observation(message, responder.learner.schema)
        except InputError as error:
            self._diagnostics.complain(f'ignoring an observation: {error}')
            return
        is_new = responder.pairing.lead(observation) > 0
        if is_new:
            self._follow(observation)
        # A robot must not wait for learning. In lock-step, the order is that of `clrl train`.
        if self._period:
            self._answer(responder, observation)
        transition = responder.learn(observation)
        self._transitions += transition is not None
        if 0 < self.settings.steps <= self._transitions:
            self.finish()
        elif not self._period:
            self._answer(responder, observation)
        if transition is not None:
            step = self._open_steps.complete(observation, transition, responder.pairing)
            self.recording.add(step)
        elif is_new and observation.outcome.ended:
            self.recording.end_episode(observation.outcome)

    def finish(self) -> None:
        """Answer no more, and end the process."""
        self.finished = True
        request_exit()

    def _follow(self, observation: Observation) -> None:
        """Notice a run that goes on after another has begun."""
        if self._latest and self._latest.run != observation.run:
            if observation.run == self._earlier_run:
                self._diagnostics.complain(
                    'two worlds publish observations here; give each robot its own namespace'
                )
            self._earlier_run = self._latest.run
            self.recording.drop_episode()
        self._latest, self._heard_at = observation, time.monotonic()

    def _answer(self, responder: Responder, observation: Observation) -> None:
        action = responder.answer(observation)
        if action is not None:
            self._actions.publish(answer_values(observation, action, responder.learner.schema))
            if not responder.learning:
                chooser = FROZEN
            else:
                chooser = TRIAL if responder.learner.is_showing_frozen_policy else EXPLORING
            self._open_steps.begin(observation, action, chooser)

    def _log_score(self) -> None:
        lines = self.recording.scoreboard.lines()
        if lines != self._logged_score:
            self._logged_score = lines
            self.get_logger().info('; '.join(lines))

    def _publish_relevance(self) -> None:
        if self.learner and self._relevance.get_subscription_count():
            statuses = [
                status(context, {group: f'{degree:.4f}' for group, degree in degrees.items()})
                for context, degrees in self.learner.relevance_table().items()
            ]
            if statuses:
                self._relevance.publish(stamped(self, *statuses))

    def _explain(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if self._responder is None or self._latest is None:
            response.message = 'no observation has come yet'
            return response
        outcome, past = self._latest.outcome, self._responder.pairing.past(self._latest)
        learner, features = self._responder.learner, outcome.features
        sensed = sensed_line(learner.schema.active(features), learner.schema.numbers(features))
        decision = decide(learner, features, outcome.legal, past)
        response.success, response.message = True, f'{decision.text()}\n{sensed}'
        return response

    def _check_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        if any(parameter.name == 'learning' and parameter.value for parameter in parameters):
            try:
                self._saving.keeper.claim()
            except InputError as error:
                return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply_parameters(self, parameters: list[Parameter]) -> None:
        learning = self.get_parameter('learning').value
        if learning != self.settings.learning:
            self.settings = replace(self.settings, learning=learning)
            if self._responder:
                self._responder.learning = learning
            self.get_logger().info('learning' if learning else 'frozen')
            try:
                if learning:
                    self._frozen_mark.unlink(missing_ok=True)
                else:
                    self._frozen_mark.parent.mkdir(parents=True, exist_ok=True)
                    self._frozen_mark.touch()
            except OSError as error:
                self._diagnostics.complain(f'cannot write {self._frozen_mark}: {error.strerror}')

    def _state(self) -> State:
        figures = {
            'algorithm': self.settings.algorithm,
            'learning': str(self.settings.learning).lower(),
            'steps': self.learner.steps if self.learner else 0,
            'saved_steps': self._saving.keeper.saved_steps or 0,
            'checkpoint': self.settings.checkpoint,
            **self.recording.scoreboard.figures(),
        }
        if problem := self._schemas.problem or self._saving.keeper.problem:
            return ERROR, problem, figures
        if self.learner and self.learner.problem:
            return ERROR, self.learner.problem, figures
        if time.monotonic() - self._heard_at > _SILENCE + (self._period or 0):
            return WARN, f'waiting for {"an observation" if self.learner else "a schema"}', figures
        return OK, 'learning' if self.settings.learning else 'frozen', figures


def main() -> int:
    """Run the node."""
    return run_node(LearnerNode)


if __name__ == '__main__':
    sys.exit(main())
