import pytest

from clrl_ros.cli.live_view import TextCurve


def drawn(steps, rewards):
    curve = TextCurve(steps)
    for reward in rewards:
        curve.add(reward)
    return str(curve).splitlines()


@pytest.mark.parametrize('steps', [640, 0], ids=['of known length', 'without end'])
def test_a_reward_that_begins_halfway_fills_the_right_half(steps):
    top, *_, bottom = drawn(steps, [-1] * 320 + [2] * 320)
    assert top == '      2 ' + ' ' * 20 + '█' * 20
    assert bottom == '     -1 ' + '▁' * 20 + '█' * 20


def test_an_empty_curve_is_blank():
    assert ''.join(drawn(100, [])).split() == ['0', '0']
