"""The `robot_watchdog` node: it stops the robot when a bridge that was in command falls silent."""

import json
import math
import sys
import time
from typing import Any

from clrl_ros.errors import InputError, listed
from clrl_ros.nodes.bridge.audience import subscribers_of
from clrl_ros.nodes.bridge.commands import CommandPublishers
from clrl_ros.nodes.bridge.heartbeats import Heartbeats
from clrl_ros.nodes.startup.parameters import declare_settings, refuse_unknown_parameters
from clrl_ros.nodes.startup.process import NodeWithCleanup, run_node, steady_timer
from clrl_ros.nodes.startup.settings import WatchdogSettings
from clrl_ros.nodes.topics.diagnostics import ERROR, OK, WARN, Diagnostics, State
from clrl_ros.robot.control.heartbeat import BEAT_PERIOD, DEAD_AFTER
from clrl_ros.robot.file.commands import Command, Commands
from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.robot.message_types import installed_fields

_STOPPING = 1.0  # s for which the stop is repeated; then the topics are left to a person
_CHECK_PERIOD = 0.025


class RobotWatchdog(NodeWithCleanup):
    """Guards every bridge whose heartbeat names one of the stop's topics."""

    def __init__(self, **options: Any) -> None:
        super().__init__('robot_watchdog', **options)
        settings = declare_settings(self, WatchdogSettings)
        refuse_unknown_parameters(self)
        self._commands = CommandPublishers(self, _read_stop(settings))
        self._topics = {publisher.topic_name for publisher in self._commands.publishers.values()}
        self._heartbeats = Heartbeats(self, DEAD_AFTER)
        self._diagnostics = Diagnostics(self, self._state)
        self._stopping_until, self._lost = -math.inf, ''
        if settings.stop:  # Its end means that the bridge has ended, perhaps with no last word.
            self.cleanup.callback(self._stop_if_in_use)
        steady_timer(self, _CHECK_PERIOD, self._check)
        steady_timer(self, BEAT_PERIOD, self._beat)

    def _check(self) -> None:
        now = time.monotonic()
        if lost := [b for b in self._heartbeats.roster.expire(now) if self._topics & {*b.topics}]:
            self._commands.send(self._commands.stop)
            self._stopping_until = now + _STOPPING
            self._lost = f'{lost[0].node} fell silent, so the stop was sent'
            self.get_logger().error(self._lost)
            self._diagnostics.publish()

    def _beat(self) -> None:
        if time.monotonic() < self._stopping_until:
            self._commands.repeat_stop()
            bridges = []
        elif bridges := self._heartbeats.roster.using(self._topics):
            self._lost = ''
        is_ready = bool(bridges) and not self._obstacle()
        self._heartbeats.beat(guards=tuple(beat.sender for beat in bridges if is_ready))

    def _obstacle(self) -> str | None:
        publishers = self._commands.publishers.values()
        if unheard := [p.topic_name for p in publishers if not any(subscribers_of(self, p))]:
            return f'nothing subscribes to {listed(unheard)}'
        return self._commands.cannot_hold({})

    def _stop_if_in_use(self) -> None:
        if self._heartbeats.roster.using(self._topics):
            self._commands.stop_for_good()

    def _state(self) -> State:
        if self._lost:
            return ERROR, self._lost, {}
        if obstacle := self._obstacle():
            return WARN, f'cannot stop the robot: {obstacle}', {}
        bridges = [beat.node for beat in self._heartbeats.roster.using(self._topics)]
        return OK, f'guarding {listed(bridges)}' if bridges else 'no bridge is active', {}


def _read_stop(settings: WatchdogSettings) -> Commands:
    if settings.robot:
        return load_robot(settings.robot, installed_fields).actions.stop
    try:
        return tuple(Command(*fields) for fields in json.loads(settings.stop))
    except (TypeError, ValueError):
        raise InputError('give the robot file, as in --ros-args -p robot:=my_robot.yaml') from None


def main() -> int:
    """Run the node."""
    return run_node(RobotWatchdog, in_control=True)


if __name__ == '__main__':
    sys.exit(main())
