"""What `fitted_cl` learns from readings, with its defaults, and what it finds to remember."""

from itertools import islice

import numpy as np
import pytest

from benchmarks.rule_follower import RuleFollower
from benchmarks.scorecard.rows import ROWS
from clrl_ros import Schema, Transition, load_learner, make_learner
from clrl_ros.experiments.training import interact
from clrl_ros.learning.responder import Responder
from clrl_ros.protocol.observation import Observation

pytestmark = pytest.mark.learning


def trained(row, steps, seed=1):
    world = ROWS[row].make(seed)
    learner = make_learner('fitted_cl', world.schema, seed)
    return learner, list(islice(interact(learner, world), steps))


@pytest.fixture(scope='module')
def rover():
    return trained('rover', 2000, seed=2)


def test_the_rover_finds_its_delay_and_its_goals_with_few_crashes(rover):
    """One seed's frozen policy varies from refit to refit, so this takes the median of three."""
    runs = rover, trained('rover', 2000, seed=1), trained('rover', 2000, seed=3)
    shares = [ROWS['rover'].make(99).evaluate(x.policy(), 40)['success'] for x, _ in runs]
    assert np.median(shares) >= 0.8
    for learner, steps in runs:
        assert learner.remembers() == ['commands act one step late']
        assert sum(map(ROWS['rover'].is_crash, steps)) <= 40


def test_the_goal_matters_to_the_rover_and_what_is_behind_it_does_not(rover):
    degrees = rover[0].relevance_table()['all']
    low, high = rover[0].relevance_intervals()['all']['goal']
    assert low <= degrees['goal'] <= high
    assert degrees['goal'] > 3 * degrees['rear']


def test_a_rover_that_follows_only_the_printed_rules_reaches_most_goals(rover):
    assert 5 < len(rover[0].rules()) <= 40
    assert ROWS['rover'].make(99).evaluate(RuleFollower(rover[0]), 30)['success'] >= 0.6


def test_an_explanation_of_readings_adds_up_and_a_checkpoint_keeps_it(rover, tmp_path):
    learner, steps = rover
    learner.save(tmp_path / 'rover')
    past = [(steps[5].features, steps[5].action)]
    explanation = load_learner(tmp_path / 'rover').explain(steps[5].next_features, past=past)
    assert explanation.value == learner.values(steps[5].next_features, past).max()
    assert sum(view.value for view in explanation.views) == pytest.approx(explanation.value)


@pytest.mark.parametrize(('row', 'steps'), [('cart_pole', 1200), ('mountain_car', 1800)])
def test_the_model_solves_classic_control_with_nothing_to_remember(row, steps):
    pytest.importorskip('gymnasium')
    learners = [trained(row, steps, seed)[0] for seed in (1, 2, 3)]
    returns = [ROWS[row].make(99).evaluate(x.policy(), 4)['mean_return'] for x in learners]
    assert np.median(returns) > {'cart_pole': 450, 'mountain_car': -130}[row]
    assert [learner.remembers() for learner in learners] == [[], [], []]


def test_a_speed_that_is_not_sensed_is_remembered():
    learner = make_learner('fitted_cl', Schema([], ['down', 'up'], readings=['height']))
    rng = np.random.default_rng(0)
    for _ in range(20):
        height, speed = rng.normal(size=2)
        for step in range(20):
            action = int(rng.integers(2))
            speed += 0.3 * (action - 0.5)
            learner.learn(Transition([height], action, 0, [height + speed], False, step == 19))
            height += speed
    assert learner.remembers() == ['height is remembered for one step']


def test_a_cue_is_remembered_through_the_protocol_while_frozen():
    learner = trained('cue', 500)[0]
    assert learner.remembers() == ['cue is remembered for 3 steps']
    responder, world, rewards = Responder(learner, learning=False), ROWS['cue'].make(99), []
    now, action = world.reset(), None
    for step in range(100):
        observation = Observation('run', step, now, action)
        action = responder.answer(observation)
        responder.learn(observation)
        rewards += [now.reward] * now.ended
        now = world.reset() if now.ended else world.step(action)
    assert rewards == [1] * 20


@pytest.mark.parametrize('seed', range(3))
def test_the_chase_finds_a_delay_only_where_there_is_one(seed):
    assert trained('chase', 700, seed)[0].remembers() == []
    assert trained('chase_later', 700, seed)[0].remembers() == ['commands act 2 steps late']


@pytest.mark.parametrize('seed', range(8))
def test_any_readings_and_experience_refit_without_error(seed, caplog):
    rng = np.random.default_rng(seed)
    actions = [['only'], ['a=0,b=0', 'a=1,b=0', 'stand'], [f'a{n}' for n in range(40)]][seed % 3]
    readings = [f'g{index % 2}.r{index}' for index in range([1, 3, 5, 40][seed % 4])]
    schema = Schema(['mode=a', 'mode=b'], actions, ['mode'][: seed % 2], readings)
    learner = make_learner('fitted_cl', schema, seed)

    def sense():
        numbers = rng.lognormal(size=len(readings)) * 10.0 ** (3 * seed - 9)
        odd = rng.choice([np.nan, np.inf, -np.inf], len(readings))
        numbers[1:2] = 7
        mode = rng.permutation([0, 1])
        return np.append(mode, np.where(rng.random(len(readings)) < 0.1, odd, numbers))

    features = sense()
    for _ in range(130):
        after, legal = sense(), rng.random(len(actions)) < 0.7
        reward = rng.normal() * (seed % 3)
        step = features, learner.act(features), reward, after, rng.random() < 0.1, False, legal
        learner.learn(Transition(*step))
        features = after
    assert not caplog.records
    assert np.isfinite(learner.values(features)).all()
    assert learner.rules()


def test_a_reading_that_is_constant_then_coarse_then_fine_is_learned_throughout(caplog):
    learner = make_learner('fitted_cl', Schema([], ['low', 'high'], readings=['level']))
    rng = np.random.default_rng(0)
    for levels in (np.zeros(100), rng.choice([-1, 1], 300), rng.uniform(-1, 1, 300)):
        for level in levels[:, None]:
            action = learner.act(level)
            learner.learn(Transition(level, action, float(action == (level[0] > 0)), level, True))
        assert learner.act(levels.min(keepdims=True), explore=False) == 0
    assert learner.act([0.8], explore=False) == 1
    assert not caplog.records
