"""Refits in the background, and refits that fail."""

import subprocess
import sys
import time
from itertools import islice

import numpy as np
import psutil
import pytest

from clrl_ros import Schema, Transition, make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.learning.fitted import learner as module

ON = np.ones(1, bool)


def pay(learner, action):
    for tried in range(2):
        learner.learn(Transition(ON, tried, float(tried == action), ON, terminated=True))


def pay_until_learned(learner, action):
    deadline = time.monotonic() + 60
    while learner.act(ON, explore=False) != action and time.monotonic() < deadline:
        pay(learner, action)
        time.sleep(0.005)
    return learner.act(ON, explore=False)


def children(parent=None):
    """Without the processes in which the library tracks its semaphores."""
    found = psutil.Process(parent).children()
    return {child for child in found if 'resource_tracker' not in ' '.join(child.cmdline())}


@pytest.fixture
def learner():
    learner = make_learner('fitted_cl', Schema(['bit'], ['a', 'b']), capacity=1000)
    yield learner
    learner.close()


def test_a_worker_refits_is_replaced_if_it_dies_and_ends_on_close(learner):
    before = children()
    learner.refit_in_background()
    assert pay_until_learned(learner, 1) == 1
    (worker,) = children() - before
    worker.kill()
    assert pay_until_learned(learner, 0) == 0
    learner.close()
    assert children() <= before


def test_the_worker_ends_when_its_parent_is_killed():
    script = (
        'from clrl_ros import *; learner = make_learner("fitted_cl", Schema(["f"], ["a"])); '
        'learner.refit_in_background(); print(flush=True); input()'
    )
    with subprocess.Popen([sys.executable, '-c', script], stdin=-1, stdout=-1) as parent:
        parent.stdout.readline()
        (worker,) = children(parent.pid)
        parent.kill()

    def running():
        try:
            return worker.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in islice(iter(running, False), 600):
        time.sleep(0.05)
    assert not running()


def test_a_failed_refit_keeps_the_policy_and_the_bound(learner, monkeypatch, caplog):
    assert pay_until_learned(learner, 1) == 1
    values = learner.values(ON)
    monkeypatch.setattr(module, 'refit', lambda job: 1 / 0)
    for _ in range(2000):
        pay(learner, 0)
    assert learner.values(ON).tolist() == values.tolist()
    assert 'a refit failed' in caplog.text
    assert 'ZeroDivisionError' in learner.problem
    assert len(learner.state.experience.records) < 2000


def test_inherited_steps_give_a_policy_and_its_relevance_with_no_new_step():
    world = make_world('chase', 1)
    earlier, heir = (make_learner('fitted_cl', world.schema, seed) for seed in (1, 2))
    list(islice(interact(earlier, world), 2000))
    assert list(heir.inherit(earlier.state.experience.records, earlier))[-1] == 1
    assert make_world('chase', 9).evaluate(heir.policy(), 30)['mean_steps'] < 20
    assert heir.relevance_table()['stage=2']['ball2'] > 0.5
