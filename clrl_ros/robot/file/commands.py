"""The messages that actions publish, and the `stop` that must undo each of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from clrl_ros.errors import InputError, listed
from clrl_ros.robot.file.source import Source, items
from clrl_ros.robot.message_types import Field, checked_message, leaves
from clrl_ros.robot.trajectory import JOINT_STATE, TRAJECTORY, check_not_empty
from clrl_ros.yaml_file import Key

VELOCITIES = ('geometry_msgs/msg/Twist', 'geometry_msgs/msg/TwistStamped')


class Command(NamedTuple):
    """A message to publish, as plain data that holds only the fields which the file sets."""

    topic: str
    type: str
    message: dict[str, Any]
    repeat: bool = True
    hold: str | None = None
    """A topic of joint states. If given, the message's joints are held where it last saw them."""


Commands = tuple[Command, ...]


def read_command(source: Source, key: Key, entry: dict[str, Any]) -> Command:
    """Read an entry that has a `message`."""
    name = source.topic_type(key, entry['topic'], entry)
    place = (*key, 'message')
    message = checked_message(source.file, place, entry['message'], Field(name), source.types)
    return Command(entry['topic'], name, message, entry.get('repeat', True))


def read_stop(source: Source, driven: Sequence[Command]) -> Commands:
    """Read `stop`, and refuse it unless it stops all that the `driven` commands can start."""
    stop = []
    for key, entry in items(('stop',), source.data['stop']):
        kind = source.at_most_one(key, entry, 'message', 'hold')
        if kind is None:
            raise source.file.error(key, "missing key 'message', or 'hold' for a trajectory")
        others = [command for command in driven if command.topic == entry['topic']]
        if kind == 'hold':
            stop.append(_read_hold(source, key, entry, others))
        else:
            stop.append(read_command(source, key, entry))
            with source.file.at(*key, 'message'):
                _check_stops(stop[-1], others)
    if not stop:
        raise source.file.error(('stop',), 'needs at least one command, which stops the robot')
    topics = dict.fromkeys(command.topic for command in driven)
    exempt = {
        source.choice(key, 'topic of an action', topic, topics)
        for key, topic in items(('needs_no_stop',), source.data.get('needs_no_stop', []))
    }
    if missing := sorted(topics.keys() - exempt - {command.topic for command in stop}):
        raise source.file.error(
            ('stop',),
            f'has no command for {listed(missing)}, on which actions publish; add one, or if '
            f'nothing there goes on moving, say so with `needs_no_stop: [{listed(missing)}]`',
        )
    return tuple(stop)


def _read_hold(source: Source, key: Key, entry: dict[str, Any], driven: list[Command]) -> Command:
    source.at_most_one(key, entry, 'hold', 'repeat')  # Repeats would follow a sagging joint down.
    name = source.topic_type(key, entry['topic'], entry)
    joints = dict.fromkeys(j for command in driven for j in command.message.get('joint_names', ()))
    if name != TRAJECTORY or not joints:
        raise source.file.error(
            (*key, 'hold'), f'goes with a topic on which actions publish a {TRAJECTORY}'
        )
    source.topic_type((*key, 'hold'), entry['hold'], {'type': JOINT_STATE})
    return Command(entry['topic'], name, {'joint_names': list(joints)}, False, entry['hold'])


def _check_stops(stop: Command, driven: list[Command]) -> None:
    if stop.type == TRAJECTORY:
        try:
            check_not_empty(stop.message)
        except InputError as error:
            advice = 'to hold the joints where they are, write `hold: joint_states` instead'
            raise InputError(f'{error}; {advice}') from None
    if stop.type in VELOCITIES and any(v for k, v in leaves(stop.message) if k[0] != 'header'):
        raise InputError('a velocity that stops the robot is 0 in every field')
    is_empty = stop.type == 'std_msgs/msg/Float64MultiArray' and not stop.message.get('data')
    if is_empty and any(command.message.get('data') for command in driven):
        raise InputError('needs data with a value for each joint; a controller rejects none')
