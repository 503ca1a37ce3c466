"""How `fitted_cl` keeps to a teacher, and leaves it."""

from itertools import islice

import numpy as np
import pytest

from clrl_ros import Schema, Transition, load_learner, make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.learning.experience.records import Experience
from clrl_ros.learning.experience.windows import Steps
from clrl_ros.learning.fitted.teaching.forest import Forest
from clrl_ros.learning.fitted.teaching.leash import Leash
from clrl_ros.learning.fitted.teaching.teacher import with_takeovers_penalised

LIGHTS = Schema(['light=red', 'light=green'], ['stop', 'go', 'honk'])
RED, GREEN = np.eye(2, dtype=bool)


def taught(world, driver, steps, noise=0.2):
    learner, rng = make_learner('fitted_cl', world.schema), np.random.default_rng(0)
    now = world.reset()
    for _ in range(steps):
        legal = np.ones(len(world.schema.actions)) if now.legal is None else now.legal
        action = rng.choice(np.flatnonzero(legal))
        action = action if rng.random() < noise else driver(now.features, now.legal)
        after = world.step(action)
        learner.learn(Transition.between(now, action, after)._replace(is_taught=True))
        now = world.reset() if after.ended else after
    return learner


def at_the_lights(learner, steps, pays, teacher=None, adviser=None):
    """Episodes of five steps. Each callable gets 0 for red and 1 for green. Returns the steps."""
    rng, found, green = np.random.default_rng(learner.steps), [], 0
    for step in range(1, steps + 1):
        seen, advice = [RED, GREEN][green], adviser and adviser(green)
        action = learner.act(seen, advice=advice)
        lesson = teacher and teacher(green, action, step % 5)
        action = action if lesson is None else lesson
        reward, green = pays(green, action), rng.integers(2)
        ending = False, step % 5 == 0, None, lesson is not None, advice
        found.append(Transition(seen, action, reward, [RED, GREEN][green], *ending))
        learner.learn(found[-1])
    return found


def habits(learner):
    return [learner.act(seen, explore=False) for seen in (RED, GREEN)]


def obeying_pays(green, action):
    return float(action == green)


@pytest.mark.learning
def test_four_minutes_of_a_noisy_driver_teach_the_rover(tmp_path):
    world = make_world('rover_goal', 1)
    learner = taught(world, world.references()['scripted'], 1200)
    learner.save(tmp_path / 'taught')
    again, test = load_learner(tmp_path / 'taught'), make_world('rover_goal', 99)
    assert test.evaluate(again.policy(), 20)['success'] >= 0.85
    assert 'goal.bearing' in ''.join(map(str, again.rules()))
    explanation = again.explain(test.reset().features)
    assert sum(view.value for view in explanation.views) == pytest.approx(explanation.value)


@pytest.mark.learning
def test_a_teacher_is_followed_among_distractors_and_never_left_for_worse():
    world = make_world('chase', 1, noise=100)
    learner = taught(world, world.references()['greedy'], 1000, noise=0.1)
    for _ in range(3):
        test = make_world('chase', 99, noise=100)
        assert test.evaluate(learner.policy(), 40)['mean_steps'] < 40
        list(islice(interact(learner, world), 700))


def test_with_no_steps_of_its_own_it_does_as_the_teacher_did_whatever_that_earned():
    learner = make_learner('fitted_cl', LIGHTS)
    at_the_lights(learner, 300, obeying_pays, lambda green, _, step: 2 if step else green)
    assert habits(learner) == [2, 2]
    assert 'the teacher would' in str(learner.explain(RED))


def test_a_teacher_who_acts_at_random_binds_it_to_nothing():
    learner, rng = make_learner('fitted_cl', LIGHTS), np.random.default_rng(0)
    at_the_lights(learner, 600, obeying_pays, lambda *_: rng.integers(3))
    assert habits(learner) == [0, 1]


def test_a_teacher_is_kept_to_where_rewards_say_nothing():
    learner = make_learner('fitted_cl', LIGHTS)
    at_the_lights(learner, 100, lambda *_: 0.0, lambda green, *_: 2 - green)
    at_the_lights(learner, 5000, lambda *_: 0.0)
    assert habits(learner) == [2, 1]


def test_a_poor_teacher_is_outgrown():
    learner = make_learner('fitted_cl', LIGHTS)
    at_the_lights(learner, 300, obeying_pays, lambda *_: 2)
    at_the_lights(learner, 2500, obeying_pays)
    assert habits(learner) == [0, 1]


def test_advice_is_followed_at_first_and_then_bettered():
    learner = make_learner('fitted_cl', LIGHTS)
    steps = at_the_lights(learner, 2500, obeying_pays, adviser=lambda _: 0)
    assert 0.8 < np.mean([step.action == 0 for step in steps[:50]]) < 1
    assert np.mean([step.reward for step in steps[-200:]]) > 0.65
    assert habits(learner) == [0, 1]


def test_a_takeover_counts_against_what_the_policy_was_doing():
    """Honking pays a little, and the teacher objects one step later, with an action of any kind."""
    learner, rng, last = make_learner('fitted_cl', LIGHTS), np.random.default_rng(0), [0]

    def objects(_, action, place):
        lesson = rng.integers(3) if last[0] == 2 and place != 1 else None
        last[0] = action if lesson is None else None
        return lesson

    def pays(_, action):
        return 0.8 + 0.2 * (action == 2)

    at_the_lights(learner, 300, pays)
    assert habits(learner) == [2, 2]
    at_the_lights(learner, 600, pays, objects)
    assert 2 not in habits(learner)


def test_a_takeover_after_a_pause_is_penalised_and_a_lesson_in_a_new_episode_is_not():
    experience, own = Experience(LIGHTS), Transition(RED, 0, 2.0, RED)
    lesson = Transition(GREEN, 1, 0.0, GREEN, is_taught=True)
    for number, step in enumerate([own, own, lesson, own._replace(truncated=True), lesson]):
        experience.add(number, step)
    steps = with_takeovers_penalised(Steps.of(experience.records, LIGHTS))
    assert steps.reward.tolist() == [2, 0, 0, 2, 0]
    assert experience.records['reward'][1] == 2


def test_an_action_that_a_guard_forced_is_no_lesson():
    learner, rng = make_learner('fitted_cl', LIGHTS), np.random.default_rng(0)
    is_forced = False
    for _ in range(300):
        action, is_forced = 2 * is_forced, rng.random() < 0.8
        legal = np.array([not is_forced, not is_forced, True])
        learner.learn(Transition(RED, action, 0.0, RED, next_legal=legal, is_taught=True))
    assert learner.act(RED, explore=False) == 0


def test_a_short_correction_counts_beside_a_long_lesson():
    learner = make_learner('fitted_cl', LIGHTS)
    for seen, action, steps in (RED, 0, 1000), (GREEN, 2, 15):
        for _ in range(steps):
            learner.learn(Transition(seen, action, 0.0, seen, is_taught=True))
        for _ in range(100):
            learner.learn(Transition(RED, 0, 0.0, RED))
    assert habits(learner) == [0, 2]


def test_freedom_grows_only_while_returns_hold_up():
    rng, ends = np.random.default_rng(0), []
    for cost in (0, 10):
        leash = Leash(freedom=0.0)
        for episode in range(1, 400):
            leash.judge(rng.normal() - cost * leash.freedom**2, 50, 50 * episode)
        ends.append(leash.freedom)
    assert ends[0] == 1
    assert ends[1] < 0.5


@pytest.mark.parametrize('seed', range(5))
def test_a_forest_finds_a_rule_among_noise_and_missing_values(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(1500, 8))
    rows[rng.random(rows.shape) < 0.2] = rng.choice([np.nan, np.inf, -np.inf])
    rows[:, 0] = rng.integers(2, size=len(rows))
    labels = np.where(rows[:, 0], rows[:, 1] > 0.5, 2).astype(np.intp)
    forest = Forest.fit(rows[:1000], labels[:1000], np.arange(8) == 0, np.zeros(0, np.intp), rng)
    shares = forest.shares_of(rows[1000:])
    assert shares.sum(1) == pytest.approx(1)
    assert np.mean(shares.argmax(1) == labels[1000:]) > 0.95
