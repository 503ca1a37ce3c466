"""What every world promises."""

import numpy as np
import pytest

from clrl_ros.experiments.tasks import make_world

WORLDS = [
    ('chase', {}, 'numpy'),
    ('chase', {'encoding': 'offset', 'balls': 5}, 'numpy'),
    ('chase', {'encoding': 'absolute', 'noise': 9, 'opaque': True}, 'numpy'),
    ('tic_tac_toe', {}, 'numpy'),
    ('gym:CartPole-v1', {}, 'gymnasium'),
    ('gym:Blackjack-v1', {}, 'gymnasium'),
    ('rover_goal', {}, 'numpy'),
    ('rover_ball', {}, 'numpy'),
    ('hexapod_gait', {}, 'mujoco'),
    ('hexapod_chase', {}, 'mujoco'),
]


@pytest.fixture(params=WORLDS, ids=lambda case: '-'.join([case[0], *case[1]]))
def make(request):
    task, settings, needs = request.param
    pytest.importorskip(needs)
    return lambda seed: make_world(task, seed, **settings)


def wander(world, steps=30):
    outcomes, random = [world.reset()], world.references()['random']
    for _ in range(steps):
        now = outcomes[-1]
        outcomes.append(world.reset() if now.ended else world.step(random(now.features, now.legal)))
    return outcomes


def test_outcomes_fit_the_schema(make):
    world = make(0)
    for outcome in wander(world):
        assert outcome.features.dtype == (float if world.schema.readings else bool)
        assert outcome.features.shape == (len(world.schema.sensed),)
        assert np.isfinite(outcome.reward)
        assert not (outcome.terminated and outcome.truncated)
        assert outcome.ended or outcome.legal is None or outcome.legal.any()


def test_the_seed_fixes_the_chance_but_not_the_schema(make):
    first, other = make(1), make(2)
    seen, again, elsewhere = (
        [o.features.tolist() for o in wander(w)] for w in (first, make(1), other)
    )
    assert seen == again != elsewhere
    assert first.schema == other.schema
