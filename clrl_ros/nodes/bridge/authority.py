"""Whether the bridge alone commands, the base hears it, and a watchdog would notice its death."""

import json
import time
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from clrl_ros.nodes.bridge.audience import subscribers_of
from clrl_ros.nodes.bridge.commands import CommandPublishers
from clrl_ros.nodes.bridge.heartbeats import Heartbeats
from clrl_ros.nodes.bridge.topics import subscribe_with_info
from clrl_ros.nodes.learner_link import LearnerLink
from clrl_ros.nodes.startup.child import Child
from clrl_ros.nodes.startup.environment import remapping_rules
from clrl_ros.nodes.startup.process import NodeWithCleanup, steady_timer
from clrl_ros.nodes.topics.messages import BEST_EFFORT, RELIABLE
from clrl_ros.nodes.topics.senders import SignedInbox
from clrl_ros.robot.control.answerers import Answerers
from clrl_ros.robot.control.audience import why_unheard
from clrl_ros.robot.control.heartbeat import ABSENT_AFTER, BEAT_PERIOD, HEARTBEAT_TOPIC
from clrl_ros.robot.control.supervisor import Supervisor
from clrl_ros.robot.file.robot_file import Robot

_RESTART_AFTER = 2.0  # s between starts of a watchdog that keeps ending


class Authority:
    """Holds the supervisor while any of the three is in doubt."""

    def __init__(
        self,
        node: NodeWithCleanup,
        robot: Robot,
        supervisor: Supervisor,
        commands: CommandPublishers,
        link: LearnerLink,
    ) -> None:
        self._node, self._robot, self._supervisor = node, robot, supervisor
        self._commands, self._link = commands, link
        self._heartbeats = Heartbeats(node, ABSENT_AFTER)
        self._observations = node.resolve_topic_name('observation')
        actuators = {command.topic: commands.publishers[command.topic] for command in commands.stop}
        self._actuators = tuple(publisher.topic_name for publisher in actuators.values())
        self._holds = {c.hold: robot.sensors[c.hold] for c in commands.stop if c.hold}
        for topic, publisher in actuators.items():
            hear = partial(self._hear_command, topic)
            subscribe_with_info(node, publisher.msg_type, topic, hear, BEST_EFFORT)
        self._answerers = Answerers()
        self._answers = SignedInbox(node, DiagnosticArray, 'action', RELIABLE)
        link.may_follow = self._may_follow
        self._start_watchdog()
        node.cleanup.callback(self._close)
        steady_timer(node, BEAT_PERIOD, self.check)
        self.check()

    def unheard(self) -> str | None:
        """Why the base may not hear the commands, if there is a reason."""
        faults = (
            why_unheard(p.topic_name, self._robot.topics[topic], subscribers_of(self._node, p))
            for topic, p in self._commands.publishers.items()
        )
        return '; '.join(filter(None, faults)) or None

    def beat(self) -> None:
        """Show the watchdogs and other bridges that this one runs."""
        self._heartbeats.beat(self._topics_in_use())

    def check(self) -> None:
        """Beat, and look at the others."""
        hold, roster, now = self._supervisor.hold, self._heartbeats.roster, time.monotonic()
        topics = self._topics_in_use()
        self.beat()
        roster.expire(now)
        rivals = [
            f'two bridges: {beat.node} also uses {min(set(beat.topics) & set(topics))}; end one'
            for beat in roster.using(topics)
        ]
        hold('bridges', min(rivals, default=None), overrides=True)
        hold('audience', self.unheard())
        timeouts = {t: sensor.timeout for t, sensor in self._holds.items() if not sensor.latched}
        hold('joints', self._commands.cannot_hold(timeouts))
        if self._count_learners() > 1:
            self._link.repeat()  # Only their answers show whether both are still there.
        has_ended = self._watchdog.poll() is not None
        is_guarded = (
            roster.is_guarded(self._heartbeats.sender, self._watchdog.pid) and not has_ended
        )
        hold('watchdog', None if is_guarded else 'waiting for the watchdog')
        if has_ended and now - self._watchdog_started > _RESTART_AFTER:
            self._watchdog.end()
            self._start_watchdog()

    def _topics_in_use(self) -> tuple[str, ...]:
        return (self._observations, *self._actuators * self._supervisor.is_sending)

    def _count_learners(self) -> int:
        now = time.monotonic()
        for answer in self._answers.take():
            self._answerers.hear(answer.sender, now)
        count = self._answerers.count(now)
        self._supervisor.hold('learners', 'two learners answer; end one' if count > 1 else None)
        return count

    def _may_follow(self) -> bool:
        publishers = len(self._node.get_publishers_info_by_topic('action'))
        is_trusted = self._answerers.may_follow(publishers, time.monotonic())
        return self._count_learners() <= 1 and is_trusted

    def _hear_command(self, topic: str, message: Any, info: dict[str, Any]) -> None:
        echoes = self._commands.echoes[topic]
        if not echoes.is_own(info['source_timestamp']):
            self._supervisor.yield_topic(topic, was_overwritten=echoes.are_due)

    def _start_watchdog(self) -> None:
        """It gets full names, so that whatever remaps the bridge's topics holds for it too."""
        node, resolve = self._node, self._node.resolve_topic_name
        stop = [
            c._replace(topic=resolve(c.topic), hold=c.hold and resolve(c.hold))
            for c in self._commands.stop
        ]
        parameters = {
            'stop': json.dumps(stop),
            'use_sim_time': node.get_parameter('use_sim_time').value,
        }
        # With the bridge's name on its command line, a kill by that name would end both.
        rules = [('__ns', node.get_namespace()), ('__node', 'local_watchdog')]
        rules += [(topic, resolve(topic)) for topic in ('/clock', HEARTBEAT_TOPIC)]
        self._watchdog = Child('robot_watchdog', parameters, remapping_rules(rules), detached=True)
        self._watchdog_started = time.monotonic()

    def _close(self) -> None:
        """The robot has been stopped by now, so tell the watchdogs that there is no need."""
        self._heartbeats.beat()
        self._watchdog.end()
        self._answers.close()
