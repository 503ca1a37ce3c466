"""The variables, the tests of evidence and the regression of `fitted_cl`, each alone."""

import numpy as np
import pytest

from clrl_ros import Schema, Transition
from clrl_ros.experiments.tasks import make_world
from clrl_ros.learning.experience.inputs import Inputs
from clrl_ros.learning.experience.records import Experience, repeats_of, thinned
from clrl_ros.learning.experience.windows import Steps
from clrl_ros.learning.fitted.views.batch import Batch
from clrl_ros.learning.fitted.views.estimate import ViewEstimate
from clrl_ros.learning.fitted.views.evidence import held_out_gain, log_odds
from clrl_ros.learning.fitted.views.fit import Fit, Start
from clrl_ros.learning.fitted.views.lexicon import Lexicon
from clrl_ros.learning.fitted.views.regression import Regression, Spreads
from clrl_ros.learning.fitted.views.structure import Structure
from clrl_ros.learning.fitted.views.variables import find_variables


def random_batch(steps, **settings):
    world = make_world('chase', 0, **settings)
    experience, now = Experience(world.schema), world.reset()
    for step in range(steps):
        after = world.step(action := int(world.rng.integers(8)))
        experience.add(step, Transition(now.features, action, after.reward, after.features))
        now = world.reset() if after.ended else after
    return Batch(Steps.of(experience.records, world.schema), Inputs(world.schema))


def test_one_hot_blocks_are_found_among_opaque_shuffled_bits():
    batch = random_batch(2000, opaque=True, noise=5)
    sizes = [len(item.columns) for item in batch.lexicon.variables.values()]
    assert sorted(sizes) == [1] * 5 + [3] * 7


def test_a_variable_with_two_values_on_at_once_is_read_as_lone_bits():
    seen = np.array([[1, 1, 0, 0], [1, 0, 1, 0]], np.uint8)
    found = find_variables(Inputs(Schema(['tag=a', 'tag=b'], ['go'])), seen)
    assert [item.name for item in found] == ['tag=a', 'tag=b']


def test_each_value_of_a_coarse_reading_is_told_apart_and_so_is_nan():
    seen = np.array([[0.5, np.nan, np.inf, -2, 0.5]])
    (level,) = find_variables(Inputs(Schema([], ['go'], readings=['level'])), seen)
    spelled = [level.labels[value][0] for value in level.read(seen)]
    assert spelled == ['level=0.5', 'level=nan', 'level=inf', 'level=-2', 'level=0.5']


def test_chance_rarely_gives_high_odds_even_for_rare_events():
    rng, ones, cells = np.random.default_rng(0), np.ones(1000), np.zeros(1000, int)
    odds = [
        log_odds(1.0 * (rng.random(1000) < 0.003), ones, cells, rng.geometric(0.4, 1000))
        for _ in range(200)
    ]
    assert np.mean(np.array(odds) > 3) < 0.05


def test_three_events_in_a_rare_cell_give_high_odds():
    events = 1.0 * (np.arange(1000) < 3)
    assert log_odds(events, np.ones(1000), np.zeros(1000, int), np.arange(1000) < 5) > 8


def test_marking_stretches_of_time_earns_no_held_out_gain():
    time, ones = np.arange(500), np.ones(500)
    errors = np.random.default_rng(0).normal(size=10)[time // 50]
    assert held_out_gain(errors, ones, time // 50, time // 100) == 0
    assert held_out_gain(2.0 * (time % 2) - 1, ones, time % 2, time // 100) > 490


def test_thinning_keeps_the_latest_of_each_pair():
    repeats = repeats_of(np.array([7, 0, 0, 0, 1, 0, 2]))
    assert thinned(np.arange(7), repeats, 4, 1).tolist() == [1, 0, 0, 0, 1, 1, 1]


def test_thinning_keeps_whole_stretches_from_all_of_time():
    kept = thinned(np.arange(4000), np.zeros(4000, int), 2000, 25).reshape(-1, 25)
    assert (kept.all(1) == kept.any(1)).all()
    assert kept[-20:].all()
    assert 0.3 < kept[:20].mean() < 0.6


def test_a_variable_with_no_bit_on_has_a_sign_of_its_own():
    schema = Schema([f'ball.x={value}' for value in range(-2, 3)], ['go'])
    seen = np.eye(5, 6, dtype=np.uint8)
    (sign,) = (item for item in find_variables(Inputs(schema), seen) if item.kind == 'sign')
    signs = sign.read(seen).tolist()
    assert len({signs[0], signs[2], signs[4], signs[5]}) == 4


def test_the_closed_form_gives_the_plain_ridge_solution():
    batch, rng = random_batch(600), np.random.default_rng(0)
    fit = Fit(Structure(batch, Lexicon({})), [], 1000)
    graph, layout, spreads = fit.graph, fit.layout, Spreads(0.6, 0.2, 0.05)
    counts, priors = 1.0 * np.bincount(graph.pair), rng.uniform(0.01, 1, layout.size)
    targets = rng.normal(size=len(counts))
    solution = Regression(layout, counts, priors, spreads).solve(targets)

    states, pairs = np.eye(graph.states)[graph.pair_state], np.eye(len(counts))
    design = np.hstack([layout.design.toarray(), states, pairs])
    variances = [*priors, *[spreads.state] * graph.states, *[spreads.pair] * len(counts)]
    weighted = design.T * counts / spreads.noise
    plain = np.linalg.solve(
        weighted @ design + np.diag(np.reciprocal(variances)), weighted @ targets
    )
    assert np.concatenate(solution[:3]) == pytest.approx(plain, abs=1e-8)


def test_the_policy_gives_the_values_that_were_fitted():
    batch = random_batch(1500)
    fit = Fit(Structure(batch, Lexicon({})), [], 1000)
    fit.solve(np.ones(1500), 0.9, Start(np.zeros(1500), {}, Spreads()))
    layout, values, context = fit.layout, fit.values, fit.graph.context[:, None]
    assert set(fit.states) & set(layout.views)
    sums = layout.membership @ layout.by_view(fit.solution.weights)
    sums += fit.regression.by_state(fit.solution)
    rows = batch.columns.observations.T[fit.graph.example]
    served = ViewEstimate(batch.inputs, fit.policy(1.0)).values_of(rows)
    assert served == pytest.approx(values.means[context] + values.scales[context] * sums, abs=1e-4)
