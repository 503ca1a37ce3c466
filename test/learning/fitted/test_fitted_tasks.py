"""What `fitted_cl` learns with its defaults."""

from itertools import islice, pairwise

import numpy as np
import pytest
from probe_tasks import PROBES, score

from clrl_ros import Schema, Transition, make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact

pytestmark = pytest.mark.learning
BUDGETS = {'Gate': 16_000}


def train(learner, world, steps):
    return list(islice(interact(learner, world), steps))


def chase_steps(learner, change=lambda features: features, episodes=150, **settings):
    def policy(features, legal):
        return learner.act(change(features), explore=False)

    return make_world('chase', 99, **settings).evaluate(policy, episodes)['mean_steps']


@pytest.fixture(scope='module')
def chaser():
    world = make_world('chase', 1, balls=8, noise=20)
    learner = make_learner('fitted_cl', world.schema, 1)
    return learner, train(learner, world, 7000)


@pytest.mark.parametrize('name', PROBES)
def test_it_learns_each_probe(name):
    world = PROBES[name](1)
    learner = make_learner('fitted_cl', world.schema, 1)
    steps, reached = interact(learner, world), 0
    while reached < 0.9 and learner.steps < BUDGETS.get(name, 8000):
        list(islice(steps, max(500, learner.steps)))
        reached = score(PROBES[name], learner)
    assert reached >= 0.9


def test_it_learns_the_chase_among_distractors(chaser):
    assert chase_steps(chaser[0], balls=8, noise=20) < 15.5


def test_only_the_target_ball_is_relevant(chaser):
    for stage, degrees in enumerate(chaser[0].relevance_table().values(), 1):
        assert degrees.pop(f'ball{stage}') >= 0.8
        assert max(degrees.values()) <= 0.1


def test_scrambling_what_is_irrelevant_does_no_harm(chaser):
    learner, transitions = chaser
    rng = np.random.default_rng(0)

    def scramble(features):
        other, features = transitions[rng.integers(7000)].features, features.copy()
        for group, degree in learner.relevance(features).items():
            if degree <= 0.1:
                features[learner.schema.groups[group]] = other[learner.schema.groups[group]]
        return features

    assert chase_steps(learner, scramble, balls=8, noise=20) < 15.5


def test_the_rules_of_the_chase_fit_one_screen(chaser):
    rules = {rule.conditions: rule.action for rule in chaser[0].rules()}
    assert len(rules) <= 27
    assert rules['stage=2', 'ball2.dx=1', 'ball2.dy=-1'] == 'south_east'


def test_rules_speak_of_each_part_of_an_action():
    world = PROBES['Parts'](1)
    learner = make_learner('fitted_cl', world.schema, 1)
    train(learner, world, 900)
    rules = {(rule.conditions, rule.action) for rule in learner.rules()}
    assert {(('bit2',), 'p2=1'), (('not bit5',), 'p5=0')} <= rules


def test_late_commands_are_played_out_before_an_action_is_valued():
    """Without the model of what actions do, this takes about three times the steps."""
    found = []
    for seed in range(3):
        world = make_world('chase', seed, delay=1)
        learner = make_learner('fitted_cl', world.schema, seed)
        train(learner, world, 3500)
        found.append(make_world('chase', 99, delay=1).evaluate(learner.policy(), 80)['mean_steps'])
    assert np.median(found) < 30


def test_flickering_bits_are_steadied():
    world = make_world('chase', 1, flip=0.05)
    learner = make_learner('fitted_cl', world.schema, 1)
    train(learner, world, 4000)
    assert learner.remembers()[0].startswith('flickering bits are steadied in')
    assert make_world('chase', 99, flip=0.05).evaluate(learner.policy(), 60)['mean_steps'] < 19


@pytest.mark.parametrize('seed', range(3))
def test_a_large_penalty_on_one_action_leaves_the_others_distinct(seed):
    learner = make_learner('fitted_cl', Schema(['lit', 'n0', 'n1'], ['crash', 'off', 'on']), seed)
    rng = np.random.default_rng(seed)
    for before, after in pairwise(rng.random((1500, 3)) < 0.5):
        action = learner.act(before)
        reward = float(action == 1 + before[0]) if action else -100.0 * (rng.random() < 0.3)
        learner.learn(Transition(before, action, reward, after, True))
    states = np.array(list(np.ndindex(2, 2, 2)), bool)
    assert [learner.act(x, explore=False) for x in states] == (1 + states[:, 0]).tolist()
    learner.learn(Transition(states[0], 1, -100, states[0], True))
    for before, after in pairwise(rng.random((300, 3)) < 0.5):
        action = learner.act(before)
        learner.learn(Transition(before, action, float(action == 1 + before[0]), after, True))
    assert [learner.act(x, explore=False) for x in states[4:]] == [2] * 4


def test_the_scale_of_rewards_and_the_order_of_features_do_not_matter():
    world = make_world('chase', 3)
    driver, first = (make_learner('fitted_cl', world.schema, 3) for _ in range(2))
    order = np.random.default_rng(0).permutation(21)
    names = [world.schema.features[index] for index in order]
    second = make_learner('fitted_cl', Schema(names, world.schema.actions, ['stage']), 3)
    transitions = train(driver, world, 1000)
    for features, action, reward, after, *ends in transitions:
        first.learn(Transition(features, action, reward, after, *ends))
        second.learn(Transition(features[order], action, reward * 1e-6, after[order], *ends))
    for features, *_ in transitions[::20]:
        assert second.values(features[order]) * 1e6 == pytest.approx(first.values(features), 1e-3)


def test_experience_is_bounded_and_keeps_what_is_rare():
    learner = make_learner('fitted_cl', Schema(['rare'], ['a', 'b']), capacity=1000)
    rare, common = np.ones(1, bool), np.zeros(1, bool)
    for step in range(6000):
        features = rare if step < 20 else common
        reward = float(step % 2 == features[0])
        learner.learn(Transition(features, step % 2, reward, features, terminated=True))
    assert len(learner.state.experience.records) < 2000
    assert [learner.act(features, explore=False) for features in (common, rare)] == [0, 1]


@pytest.mark.parametrize('seed', range(12))
def test_any_schema_and_experience_refit_without_error(seed, caplog):
    rng = np.random.default_rng(seed)
    pool = [f'{g}.{v}={n}' for g in 'ab' for v in 'xy' for n in range(-2, 3)]
    pool += ['lone', 'a.flag', 'mode=on', 'mode=off', '=', '.', 'a.x', 'é', 'p=1']
    names = rng.choice(pool, rng.integers(1, len(pool)), replace=False).tolist()
    actions = [['only'], ['a', 'b', 'c'], ['a=0,p=0', 'a=0,p=1', 'a=1,p=0'], ['a,b', 'b,a']][
        seed % 4
    ]
    schema = Schema(names, actions, sorted(Schema(names, actions).groups)[1:][: seed % 3])
    learner = make_learner('fitted_cl', schema, seed)

    def sense():
        if seed % 2:
            return rng.random(len(names)) < 0.4
        return schema.encode(names[rng.choice(bits)] for bits in schema.variables.values())

    features = sense()
    for _ in range(250):
        legal, after = rng.random(len(actions)) < 0.7, sense()
        action = learner.act(features)
        reward = (features[0] == action % 2) * 10.0 ** (seed - 6)
        learner.learn(Transition(features, action, reward, after, rng.random() < 0.1, False, legal))
        features = after
    assert not caplog.records
    explanation = learner.explain(features)
    assert sum(view.value for view in explanation.views) == pytest.approx(explanation.value)
    assert learner.rules()


def test_sharing_between_contexts_carries_the_first_ball_to_the_others():
    """Without it, this takes about three times the steps."""
    found = []
    for seed in range(5):
        world = make_world('chase', seed)
        learner = make_learner('fitted_cl', world.schema, seed)
        train(learner, world, 2500)
        found.append(chase_steps(learner, episodes=60))
    assert np.median(found) < 15.5


def test_planned_novelty_learns_taxi_about_as_soon_as_r_max():
    pytest.importorskip('gymnasium')
    world = make_world('gym:Taxi-v4', 1)
    learner = make_learner('fitted_cl', world.schema, 1)
    train(learner, world, 4000)
    assert make_world('gym:Taxi-v4', 99).evaluate(learner.policy(), 200)['mean_return'] > 7


def test_a_plain_action_beside_parts_leaves_the_parts_in_use():
    table = np.array(list(np.ndindex(*[2] * 7)))
    actions = [','.join(f'leg{leg}={up}' for leg, up in enumerate(row)) for row in table]
    schema = Schema([f'leg{leg}.up' for leg in range(7)], [*actions, 'stand'])
    learner, rng = make_learner('fitted_cl', schema), np.random.default_rng(0)

    def pay(features, action):
        return np.mean(table[action] == features) if action < len(table) else 0.0

    for features in rng.random((600, 7)) < 0.5:
        action = learner.act(features)
        learner.learn(Transition(features, action, pay(features, action), features, True))
    assert np.mean([pay(row, learner.act(row, explore=False)) for row in table]) > 0.9


@pytest.mark.parametrize('seed', range(4))
def test_nothing_is_relevant_to_rewards_that_are_noise(seed):
    schema, rng = (
        Schema([f's{index}' for index in range(6)], list('abc')),
        np.random.default_rng(seed),
    )
    learner = make_learner('fitted_cl', schema, seed)
    for before, after in pairwise(rng.random((2000, 6)) < 0.5):
        learner.learn(Transition(before, learner.act(before), rng.normal(), after))
    assert set(learner.relevance(after).values()) == {0}
    assert set(learner.relevance_intervals()['all'].values()) == {(0, 1)}


def test_a_flawless_policy_stays_so_and_is_learned_again_once_it_fails():
    world = PROBES['Survive'](1)
    learner = make_learner('fitted_cl', world.schema, 1)
    for steps in 2000, 500, 500:
        train(learner, world, steps)
        assert PROBES['Survive'](99).evaluate(learner.policy(), 50)['mean_return'] == 0
    step = world.step
    world.step = lambda action: step(2 - action)
    train(learner, world, 3000)
    assert world.evaluate(lambda *seen: learner.act(*seen, explore=False))['mean_return'] > -0.2
