import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clrl_ros import Transition
from clrl_ros.protocol.logged_step import EXPLORING, FROZEN, OTHER, TEACHER, TRIAL, LoggedStep
from clrl_ros.runs.episodes import PlayedEpisode
from clrl_ros.runs.score import measure_mean, measure_share
from clrl_ros.runs.scoreboard import Scoreboard
from clrl_ros.runs.trend import Trend

ON = np.ones(1, bool)


def play(board, choosers, result='success', times=1):
    """An episode with a step for each chooser, and a reward of 1 at each."""
    for _ in range(times):
        for chooser in choosers[:-1]:
            board.add(LoggedStep(Transition(ON, 0, 1.0, ON), chooser))
        last = Transition(ON, 0, 1.0, ON, bool(result), not result)
        board.add(LoggedStep(last, choosers[-1], result=result))


def test_the_frozen_score_counts_only_episodes_that_were_its_own_throughout():
    board = Scoreboard()
    play(board, [EXPLORING] * 9, 'failure', times=3)
    play(board, [TRIAL, EXPLORING, TRIAL], 'failure')
    play(board, [TRIAL, OTHER], None)
    assert 'frozen policy: not measured yet' in board.lines()
    play(board, [TRIAL, TRIAL], times=3)
    play(board, [TRIAL, FROZEN], 'failure')
    figures = board.figures()
    assert (figures['frozen_episodes'], figures['frozen_success']) == (4, 0.75)
    assert board.lines()[0] == 'episodes: 3 succeeded, 5 failed, 1 did neither'
    assert board.lines()[2].startswith('frozen policy, 4 episodes: success 75% (30% to 95%)')


def test_early_trials_stop_counting():
    board = Scoreboard()
    play(board, [TRIAL], 'failure', times=5)
    play(board, [TRIAL], times=5)
    assert (board.figures()['frozen_episodes'], board.figures()['frozen_success']) == (5, 1)


def test_with_learning_off_only_the_episodes_since_then_count():
    board = Scoreboard()
    play(board, [FROZEN], 'failure')
    play(board, [TRIAL], 'failure')
    play(board, [FROZEN], times=7)
    assert (board.figures()['frozen_episodes'], board.figures()['frozen_success']) == (7, 1)
    assert 'trend' not in board.figures()


def test_a_drivers_score_is_not_shown_as_the_learners():
    board = Scoreboard()
    play(board, [OTHER], times=30)
    assert [line.split(',')[0] for line in board.lines()[1:]] == [
        'not chosen by the learner',
        'frozen policy: not measured yet',
    ]


def test_a_task_that_never_ends_is_scored_by_its_reward_a_step():
    board = Scoreboard()
    for step in range(350):
        board.add(LoggedStep(Transition(ON, 0, step % 2, ON), FROZEN))
    assert board.lines() == ['frozen policy, 300 steps: reward a step 0.5']


@pytest.mark.parametrize(('share', 'count'), [(0.5, 10), (0.9, 20), (0.98, 50)])
def test_a_shares_interval_holds_the_truth_about_95_times_in_100(share, count):
    hits = np.random.default_rng(0).binomial(count, share, 2000).tolist()
    intervals = np.array([measure_share(n, count).interval for n in hits])
    assert 0.91 < np.mean((intervals[:, 0] <= share) & (share <= intervals[:, 1])) < 0.99


def test_a_means_interval_is_students():
    assert measure_mean([1, 2, 3]).interval == pytest.approx((2 - 2.4841, 2 + 2.4841), abs=1e-4)
    assert measure_mean([1]).interval is None


@given(st.integers(1, 10**6), st.floats(0, 1))
def test_a_shares_interval_surrounds_it_within_0_and_1(count, part):
    share, (low, high) = measure_share(round(part * count), count)
    assert 0 <= low <= share <= high <= 1 and low < high


def verdict(curve, episodes, seed, noise=0.2):
    trend, rng = Trend(), np.random.default_rng(seed)
    for time in np.linspace(0, 1, episodes):
        trend.add(PlayedEpisode(0, 10, curve(time) + noise * rng.normal()))
    return trend.verdict()


@pytest.mark.parametrize(
    ('curve', 'episodes', 'expected'),
    [
        (lambda time: min(5 * time, 1), 200, 'levelled off'),
        (lambda time: time, 200, 'still improving'),
        (lambda time: min(5 * time, 1) - (time > 0.7), 200, 'getting worse'),
        (lambda time: 3, 200, 'flat: it learned at once, or not yet'),
        (lambda time: min(5 * time, 1), 15, 'too early to tell'),
    ],
)
def test_the_trend_of_noisy_returns_is_told_nine_times_in_ten(curve, episodes, expected):
    assert sum(verdict(curve, episodes, seed) == expected for seed in range(50)) >= 44


@pytest.mark.parametrize('noise', [0.1, 0.5, 2])
def test_steady_progress_is_hardly_ever_taken_for_level(noise):
    verdicts = [verdict(lambda time: time, 60, seed, noise) for seed in range(100)]
    assert verdicts.count('levelled off') <= 5


@pytest.mark.parametrize(('result', 'start'), [('success', 'levelled off'), ('failure', 'flat')])
def test_a_run_that_succeeds_from_its_first_episode_has_levelled_off(result, start):
    trend = Trend()
    for _ in range(60):
        trend.add(PlayedEpisode(0, 10, 1.0, result))
    assert trend.verdict().startswith(start)


def test_a_long_run_is_still_compared_with_its_start():
    assert verdict(lambda time: min(5 * time, 1), 20_000, 0) == 'levelled off'


def test_episodes_that_get_shorter_for_the_same_return_are_progress():
    trend = Trend()
    for steps in range(100, 10, -1):
        trend.add(PlayedEpisode(0, steps, 10.0))
    assert trend.verdict() == 'still improving'


def test_a_teachers_score_is_never_shown_as_the_learners():
    board = Scoreboard()
    play(board, [TEACHER, TEACHER], times=30)
    assert board.lines() == [
        "the teacher's own, last 20 episodes: "
        'success 100%, failure 0%, return 2, steps an episode 2',
        'frozen policy: not measured yet',
    ]
    assert (board.figures()['successes'], board.figures()['taught_episodes']) == (0, 30)


def test_an_episode_that_is_taken_over_counts_against_the_policy():
    board = Scoreboard()
    play(board, [FROZEN], times=3)
    play(board, [FROZEN, TEACHER, TEACHER, FROZEN, TEACHER])
    figures = board.figures()
    assert (figures['takeovers'], figures['successes'], figures['frozen_mean_return']) == (2, 3, 1)
    assert (figures['frozen_success'], figures['frozen_taken_over']) == (0.75, 0.25)
    assert 'takeovers: 2' in board.lines()
