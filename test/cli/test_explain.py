import json

import numpy as np

from clrl_ros import Schema, Transition, make_learner


def test_the_chase_policy_and_its_relevance_fit_one_screen(clrl):
    clrl('train chase --steps 3000 --run run')
    lines = clrl('explain run').splitlines()
    assert len(lines) <= 36
    assert max(map(len, lines)) <= 80
    assert sum(line.startswith('stage=') for line in lines) >= 24
    assert [line.split()[0] for line in lines[-4:]] == ['relevance', 'ball1', 'ball2', 'ball3']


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
