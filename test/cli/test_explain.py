import json
from itertools import islice

import numpy as np

from clrl_ros import Schema, Transition, make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import training_steps


def test_the_chase_policy_and_its_relevance_fit_one_screen(clrl):
    score = json.loads(clrl('train chase --steps 3000 --run run --json'))['score']
    assert 0 < score['frozen_episodes'] < score['episodes'] / 2
    lines = clrl('explain run').splitlines()
    assert len(lines) <= 36
    assert max(map(len, lines)) <= 80
    assert sum(line.startswith('stage=') for line in lines) >= 24
    assert [line.split()[0] for line in lines[-4:]] == ['relevance', 'ball1', 'ball2', 'ball3']
    reasons = json.loads(clrl('explain run --json --active stage=2 ball2.dx=1 ball2.dy=0'))[
        'reasons'
    ]
    assert any(name.startswith('ball2') for name in reasons[0]['conditions'])


def test_many_groups_share_a_row_unless_all_are_asked_for(clrl):
    clrl('train chase --algorithm biased_q --noise 50 --steps 20 --run run')
    assert 'others, at most' in clrl('explain run')
    assert 'noise49' in clrl('explain run --all')


def test_names_are_not_read_as_markup_and_one_situation_can_be_explained(clrl):
    learner = make_learner('q', Schema(['[/bold]:smile:'], ['[red]', '[blue]']))
    learner.learn(Transition(np.ones(1, bool), 1, 3.0, np.ones(1, bool), terminated=True))
    learner.save('q.npz')
    assert '[/bold]:smile:  [blue]' in clrl('explain q.npz')
    found = json.loads(clrl('explain q.npz --json --active [/bold]:smile:'))
    assert (found['action'], found['value']) == ('[blue]', 3)


def test_it_says_that_commands_act_late(clrl):
    clrl('train chase --delay 1 --steps 700 --checkpoint late.npz')
    assert 'commands act one step late' in clrl('explain late.npz')


def test_a_situation_is_given_with_its_readings(clrl):
    make_learner('fitted_cl', Schema(['lit'], ['go'], readings=['range'])).save('robot.npz')
    assert clrl('explain robot.npz --active lit range=0.5').startswith('go: value 0')
    assert 'missing readings: range' in clrl('explain robot.npz --active lit', code=2)


def test_two_values_of_one_variable_are_refused(clrl):
    make_learner('q', Schema(['gap=near', 'gap=far'], ['go'])).save('q.npz')
    assert 'gap has one value at a time' in clrl('explain q.npz --active gap=near gap=far', code=2)


def test_a_step_is_told_with_what_was_sensed_and_the_guards_in_force(clrl):
    clrl('train rover_goal --algorithm q --steps 400 --run run')
    world = make_world('rover_goal')
    steps = list(islice(training_steps(make_learner('q', world.schema), world), 400))
    number, step = next((n, s) for n, s in enumerate(steps, 1) if not s.legal.all())
    found = json.loads(clrl(f'explain run --step {number} --json'))
    assert found['readings'] == world.schema.numbers(step.transition.features)
    assert (found['applied'], found['reward']) == ('spin', step.transition.reward)
    assert list(found['values']) == list(world.schema.actions)
    text = clrl(f'explain run --step {number}')
    assert 'guards in force: blocked, forbidding forward, left, right' in text
    assert 'the run holds steps from 1 to 400' in clrl('explain run --step 401', code=2)


def test_a_step_needs_a_run_folder(clrl):
    make_learner('q', Schema(['on'], ['go'])).save('q.npz')
    assert '--step needs a run folder' in clrl('explain q.npz --step 1', code=2)
