"""Which estimate gives the frozen policy. Plain strings stand for estimates."""

import numpy as np

from clrl_ros import Transition
from clrl_ros.learning.fitted.trials import Standing, Trials


def frozen_ones(earn, episodes=300, as_told=True, trials=None, first=0):
    """Run one-step episodes, with a new estimate for each; list the frozen one after each."""
    trials, found = trials or Trials(), []
    for step in range(first + 1, first + episodes + 1):
        latest = str(step)
        reward = earn(int(trials.running or latest), step)
        trials.told = 0 if as_told else None
        trials.follow(Transition(None, 0, reward, None, True), latest, step, 0.99)
        found.append(int(trials.best(latest)))
    return found


def test_a_good_policy_outlasts_worse_successors():
    assert set(frozen_ones(lambda made, _: float(made < 50))[100:]) <= set(range(50))


def test_a_champion_that_stops_working_is_replaced():
    found = frozen_ones(lambda made, now: (now < 150) * 2.0 if made < 50 else 1.0, 600)
    assert found[140] < 50 < found[-1]


def test_where_returns_are_mostly_luck_the_latest_is_mostly_used():
    rng = np.random.default_rng(0)
    found = frozen_ones(lambda made, _: rng.normal(), 3000)
    assert np.mean(np.array(found) == np.arange(1, 3001)) > 0.85


def test_a_steady_champion_does_not_lead_over_one_unlucky_newcomer():
    def leads(newcomers):
        standing = Standing([6.0, 6.0], newcomers, scatter=0.1, repeats=4)
        standing.review()
        return standing.leads

    assert leads([5.0, 5.0, 5.0, 5.0])
    assert not leads([-1.0, 7.0, 7.0, 7.0])


def test_a_flawless_champion_leads_only_while_newcomers_fail():
    trials, frozen = Trials(), {}
    for step in range(1, 1000):
        trials.told = 0
        reward = float(not 300 < int(trials.running or step) < 600)
        trials.follow(Transition(None, 0, reward, None, False, True), str(step), step, 0.99)
        frozen[step] = int(trials.best(str(step)))
    assert all(frozen[step] == step for step in (*range(1, 300), *range(900, 1000)))
    assert all(frozen[step] < 300 for step in range(350, 600))


def test_a_champion_steps_down_when_others_choose_the_actions():
    trials = Trials()
    assert frozen_ones(lambda made, _: float(made < 50), trials=trials)[-1] < 50
    assert frozen_ones(lambda *_: 0.0, 1000, False, trials, 300)[-1] == 1300


def test_a_trial_of_the_frozen_policy_stays_one_through_a_refit():
    trials = Trials()
    frozen_ones(lambda *_: 1.0, 11, trials=trials)
    trials.told = 0
    trials.follow(Transition(None, 0, 0.0, None), 'newer', 12, 0.99)
    assert (trials.running, trials.best('newer')) == ('11', 'newer')
    assert trials.attempt.is_of_frozen


def test_a_task_that_never_ends_an_episode_is_judged_in_stretches():
    trials = Trials()
    for step in range(1, 30_000):
        latest, trials.told = 'good' if step < 12_000 else 'poor', 0
        reward = float((trials.running or latest) == 'good')
        trials.follow(Transition(None, 0, reward, None), latest, step, 0.99)
    assert trials.best('poor') == 'good'
