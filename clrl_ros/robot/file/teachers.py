"""The `teleop` and `baseline` sections: topics on which someone else asks for commands."""

from typing import NamedTuple

from clrl_ros.errors import listed
from clrl_ros.robot.file.actions import Actions
from clrl_ros.robot.file.commands import VELOCITIES
from clrl_ros.robot.file.source import Source

_RELEASE = 1.0  # s


class TeacherTopic(NamedTuple):
    """Each message on `topic` stands for one on the command topic, for `timeout` seconds."""

    topic: str
    command_topic: str
    timeout: float
    release: float
    """Seconds after a person's last command for which the robot stands, before the policy acts."""


def read_teacher(
    source: Source, section: str, actions: Actions, timeout: float
) -> TeacherTopic | None:
    """Read one of the two sections, once every other topic of the file is known."""
    if (entry := source.data.get(section)) is None:
        return None
    key, topic = (section,), entry['topic']
    if topic.lstrip('/') in {name.lstrip('/') for name in source.topics}:
        raise source.file.error(
            (*key, 'topic'),
            f'{topic} has another use in this file; remap the {section} to a topic of its own, '
            f'such as cmd_vel_{section}',
        )
    driven = {c.topic: c.type for commands in actions.entries.values() for c in commands}
    if 'for' not in entry and len(driven) != 1:
        raise source.file.error(key, f"missing key 'for', which is one of: {listed(driven)}")
    wanted = entry.get('for', min(driven, default=''))
    command_topic = source.choice((*key, 'for'), 'topic of an action', wanted, driven)
    usual = driven[command_topic]
    given = source.topic_type(key, topic, {'type': usual, **entry})
    source.choice((*key, 'type'), 'type', given, VELOCITIES if usual in VELOCITIES else [usual])
    source.topics[topic] = source.topics[topic]._replace(has_messages=False)
    return TeacherTopic(
        topic, command_topic, entry.get('timeout', timeout), entry.get('release', _RELEASE)
    )
