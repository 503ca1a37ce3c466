"""The logic by which a bridge knows that it alone commands, and is heard."""

import numpy as np
import pytest
from robot_files import TWIST

from clrl_ros.robot.control.answerers import Answerers
from clrl_ros.robot.control.audience import Subscriber, why_unheard
from clrl_ros.robot.control.echoes import Echoes
from clrl_ros.robot.control.heartbeat import Beat, Roster, parse_beat
from clrl_ros.robot.file.source import TopicType

BASE, ECHO = Subscriber('/base', TWIST), Subscriber('/_ros2cli_7', TWIST)


@pytest.mark.parametrize('seed', range(10))
def test_own_messages_are_told_from_others_even_if_some_are_lost(seed):
    rng, echoes, messages = np.random.default_rng(seed), Echoes(), []
    for began in range(0, 10**8, 10**6):
        echoes.expect(began, began + 10**5)
        messages += [(began + rng.integers(10**5), True)] * (rng.random() < 0.8)
        messages += [(began + rng.integers(2 * 10**5, 9 * 10**5), False)] * (rng.random() < 0.3)
    assert [(sent, echoes.is_own(sent)) for sent, _ in messages] == messages


def test_a_message_of_another_within_our_own_call_is_noticed():
    echoes = Echoes()
    echoes.expect(0, 100)
    assert [echoes.is_own(40), echoes.is_own(50)] == [True, False]


def test_a_second_learner_counts_only_while_it_answers():
    answerers = Answerers()
    assert not answerers.may_follow(publishers=2, now=0)
    answerers.hear(b'a', 0), answerers.hear(b'b', 0.1), answerers.hear(b'a', 0.9)
    assert [answerers.count(1.0), answerers.count(1.5)] == [2, 1]
    assert answerers.may_follow(publishers=2, now=1.5)
    assert Answerers().may_follow(publishers=1, now=0)


@pytest.mark.parametrize(
    ('subscribers', 'cause'),
    [
        ([BASE, ECHO._replace(type=f'{TWIST}Stamped')], None),
        ([BASE._replace(mismatch='latched'), BASE], None),
        ([], 'nothing subscribes'),
        ([ECHO, Subscriber('/rosbag2_recorder', TWIST)], 'nothing subscribes'),
        ([Subscriber('/logger', TWIST), BASE._replace(type=f'{TWIST}Stamped')], '/base has'),
        ([Subscriber('/logger', TWIST), BASE._replace(mismatch='latched')], '/base cannot hear'),
    ],
)
def test_commands_are_heard_only_if_every_possible_base_can_hear(subscribers, cause):
    found = why_unheard('cmd_vel', TopicType(TWIST, ['line 3']), subscribers)
    assert cause in found if cause else found is None


def test_a_silent_bridge_expires_once():
    roster, beat = Roster(0.35), Beat('1', '/bridge', ('/cmd_vel',))
    roster.hear(parse_beat(beat.text()), 0)
    assert (roster.using(['/cmd_vel']), roster.using(['/arm'])) == ([beat], [])
    assert [roster.expire(now) for now in (0.3, 0.4, 0.5)] == [[], [beat], []]


@pytest.mark.parametrize(
    'text', ['', '[]', '{}', '{"topics": 1, "guards": []}', '[' * 10**5], ids=len
)
def test_other_text_is_no_beat(text):
    assert parse_beat(text) is None
