import numpy as np
import pytest

from clrl_ros.robot.control.buttons import EmergencyStop

A, B = b'a', b'b'
BOTH = {A: '/left', B: '/right'}


def stop_with(publishers, needs_button=False):
    stop = EmergencyStop('stop', needs_button, timeout=0.6)
    stop.see(publishers)
    return stop


@pytest.mark.parametrize('seed', range(20))
def test_the_robot_may_move_only_after_a_resume_with_every_button_up(seed):
    rng, stop = np.random.default_rng(seed), stop_with(BOTH)
    down, is_latched, history = {A: False, B: False}, False, []
    for sent in range(200):
        now, event = 10.0 * sent, rng.random()
        if event < 0.5:
            sender, is_down = [A, B][rng.integers(2)], bool(rng.random() < 0.3)
            history.append((sender, is_down, sent))
            stop.hear(*history[-1], now)
            down[sender] = is_down
            is_latched |= is_down
        elif event < 0.7 and history:  # An old message comes again.
            stop.hear(*history[rng.integers(len(history))], now)
        else:
            assert (stop.resume(now) is None) == (not any(down.values()))
            is_latched = any(down.values())
        assert (stop.reason(now) is not None) == is_latched


@pytest.mark.parametrize(('interval', 'patience'), [(0.1, 0.6), (1.0, 2.5)])
def test_one_repeating_button_that_falls_silent_latches_the_stop(interval, patience):
    stop = stop_with(BOTH)
    for sent in range(20):
        now = sent * interval
        stop.hear(A, False, sent, now)
    stop.hear(B, False, 0, now + patience)
    assert stop.reason(now + patience - 0.01) is None
    assert '/left on stop has fallen silent' in stop.reason(now + patience + 0.01)
    assert 'silent' in stop.resume(now + 5)
    stop.hear(A, False, 20, now + 6)
    assert 'call resume' in stop.reason(now + 6)


def test_a_release_that_is_sent_a_few_times_makes_no_repeating_button():
    stop = stop_with(BOTH)
    for sent in range(5):
        stop.hear(A, False, sent, 0.1 * sent)
    assert stop.reason(100) is None


@pytest.mark.parametrize('needs_button', [False, True])
@pytest.mark.parametrize('sender', [A, b'not in the graph'])
def test_a_button_that_leaves_latches_and_is_missed_if_the_file_names_it(needs_button, sender):
    stop = stop_with({A: '/left'}, needs_button)
    stop.hear(sender, False, 1, 0)
    assert stop.reason(0) is None
    stop.see({})
    assert '/left on stop is gone' in stop.reason(1)
    assert (stop.resume(1) is not None) == needs_button


def test_a_press_by_a_publisher_that_has_left_latches_but_blocks_no_resume():
    stop = stop_with(BOTH)
    stop.see({B: '/right'})
    stop.resume(0)
    stop.hear(A, True, 1, 0)
    assert 'pressed' in stop.reason(0)
    assert stop.resume(0) is None
