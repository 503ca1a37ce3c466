"""The returns, the weights and the imagined steps of smooth values, each alone."""

import numpy as np
import pytest

from clrl_ros import Schema, Transition, make_learner
from clrl_ros.learning.fitted.smooth import refit
from clrl_ros.learning.fitted.smooth.backups import Backups, with_imagined
from clrl_ros.learning.fitted.smooth.basis import Basis
from clrl_ros.learning.fitted.smooth.model import Prediction
from clrl_ros.learning.fitted.smooth.values import SPAN, lambda_returns
from clrl_ros.learning.fitted.smooth.worth import KernelRegression


@pytest.mark.parametrize('seed', range(5))
def test_lambda_returns_are_those_of_the_plain_recursion(seed):
    rng, gamma = np.random.default_rng(seed), 0.98
    rewards, best = rng.normal(size=(2, 50))
    discounts = gamma * (rng.random(50) < 0.9)
    linked = (discounts > 0) & (rng.random(50) < 0.9) & (np.arange(50) < 49)
    plain, share = np.zeros(51), (1 - SPAN * (1 - gamma)) * linked
    for n in reversed(range(50)):
        plain[n] = rewards[n] + discounts[n] * (share[n] * plain[n + 1] + (1 - share[n]) * best[n])
    backups = Backups(None, None, rewards, discounts, linked, None, None, None)
    assert lambda_returns(backups, best) == pytest.approx(plain[:-1])


def imagined_on_a_track(noise, monkeypatch):
    """A cart moves by tenths, ends beyond 1, and may not go left below -0.5."""
    fits, rng, place = [], np.random.default_rng(0), 0.0

    def noted(real, *rest):
        fits.append((real, with_imagined(real, *rest)))
        return fits[-1][1]

    monkeypatch.setattr(refit, 'with_imagined', noted)
    learner = make_learner('fitted_cl', Schema([], ['left', 'right'], readings=['place']))
    for _ in range(400):
        action = int(rng.random() < 0.6 or place < -0.5)
        after = place + 0.2 * (action - 0.5) + noise * rng.normal()
        ends, legal = after > 1, np.array([after >= -0.5, True])
        learner.learn(Transition([place], action, 5.0 * ends, [after], ends, False, legal))
        place = rng.uniform(-0.5, 0.5) if ends else after
    return fits


def test_imagined_runs_follow_the_real_steps_and_keep_to_endings_and_masks(monkeypatch):
    real, both = imagined_on_a_track(0.0, monkeypatch)[-1]
    count = len(real.actions)
    assert all(np.array_equal(own, whole[:count]) for own, whole in zip(real, both))
    new = Backups(*(field[count:] for field in both))
    linked, ends = np.flatnonzero(new.linked), new.discounts == 0
    assert np.array_equal(new.next_states[linked], new.states[linked + 1])
    allowed = new.legal[linked] & (new.choices[linked] == new.actions[linked + 1, None])
    assert allowed.any(1).all()
    assert ends.any()
    assert not new.linked[ends].any()
    assert new.rewards[ends] == pytest.approx(5, abs=0.5)


def test_nothing_is_imagined_in_a_poor_model(monkeypatch):
    assert imagined_on_a_track(0.1, monkeypatch) == []


@pytest.mark.parametrize(('reward', 'unknown'), [(-5, -5), (0, 0), (9, 1.98)])
def test_unknown_ground_is_valued_as_if_the_worst_step_came_next(reward, unknown):
    """Steps earn nothing and are worth 2, but for the last, which ends its episode."""
    rng, zeros = np.random.default_rng(0), np.zeros(50)
    taken = Prediction(rng.normal(size=(50, 2)), zeros, zeros, np.zeros((50, 1)))
    basis = Basis.fit(taken.afterstates, np.eye(2), 0.0, rng)
    rewards, discounts = np.append(zeros[1:], reward), np.append(np.full(49, 0.99), 0)
    worth = KernelRegression(basis, taken, 0.1, rewards, discounts).fit(np.full((50, 2), 2.0))
    assert worth.means == pytest.approx([unknown, 2])
