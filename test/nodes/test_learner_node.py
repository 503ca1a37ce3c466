import signal
import sys
import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from harness import PATIENCE, values_of
from rcl_interfaces.srv import DescribeParameters
from wire import SCHEMA, Wire, assert_same, assert_same_as_without_ros

from clrl_ros import Schema, Transition, load_learner, make_learner
from clrl_ros.learning.algorithms import ALGORITHMS


@pytest.fixture
def checkpoint(tmp_path):
    return tmp_path / 'policy.npz'


@pytest.mark.parametrize(
    ('algorithm', 'task'), [*((name, 'chase') for name in ALGORITHMS), ('q', 'tic_tac_toe')]
)
def test_one_seed_gives_the_same_learner_with_and_without_ros(ros, checkpoint, algorithm, task):
    steps = 300
    ros.start('grid_world', task=task, seed=3)
    node = ros.start('learner', algorithm=algorithm, seed=3, steps=steps, checkpoint=checkpoint)
    assert node.wait(PATIENCE) == 0, node.output
    assert_same_as_without_ros(checkpoint, task, algorithm, 3, steps)


def test_a_truncated_step_bootstraps_and_a_terminated_one_does_not(ros):
    ros.start('learner', algorithm='q', gamma=0.9, alpha_decay=0)
    wire = Wire(ros)
    for _ in range(50):
        for active, end in [('on', 'truncated'), ('off', 'terminated')]:
            wire.ask(active=active, applied=None)
            for _ in range(4 * (end == 'truncated')):
                wire.send(active=active)
            wire.send(active=active, end=end)
    wire.ask(applied=None)
    learner = ros.saved()
    assert learner.values([True, False])[0] == pytest.approx(10, abs=0.1)
    assert learner.values([False, True])[0] == pytest.approx(1, abs=0.01)


def test_bad_observations_get_one_error_for_each_cause_and_teach_nothing(ros):
    node, wire = ros.start('learner', algorithm='q'), Wire(ros)
    reports = ros.listen('/diagnostics', DiagnosticArray)
    wire.ask()
    faults = {
        "unknown feature 'of'": {'active': 'of'},
        "unknown action 'run'": {'applied': 'run'},
        'reward must be finite': {'reward': 'nan'},
        'active is missing': {'active': None},
        'reward is missing': {'reward': None},
    }
    for fault in 20 * list(faults.values()):
        wire.send(step='1', **fault)
    wire.ask()
    assert ros.saved().steps == 0
    assert [node.output.count(cause) for cause in faults] == [1] * len(faults)
    ros.wait_until(lambda: reports and reports[-1].status[0].level == DiagnosticStatus.ERROR)


def test_freezing_stops_learning_and_exploring_until_it_is_undone(ros):
    ros.start('learner', algorithm='q')
    wire = Wire(ros)
    wire.ask(), wire.ask()
    assert ros.set_parameter('learner', 'learning', False).successful
    assert {wire.ask() for _ in range(30)} == {'go'}
    assert ros.saved().steps == 1
    assert ros.set_parameter('learner', 'learning', True).successful
    assert {wire.ask() for _ in range(30)} == {'go', 'stay'}
    assert ros.saved().steps == 31


def test_results_and_the_frozen_score_are_on_diagnostics_and_in_the_log(ros):
    node, wire = ros.start('learner', algorithm='q'), Wire(ros)
    reports = ros.listen('/diagnostics', DiagnosticArray)

    def play(*results):
        for result in results:
            wire.send(applied=wire.ask(applied=None), end='terminated', result=result)
        wire.ask(applied=None)

    play('failure', 'failure')
    ros.set_parameter('learner', 'learning', False)
    play('success', 'success', 'success')
    wire.ask(applied=wire.ask(applied=None))
    wire.send(applied=None, end='terminated', result='failure')  # As after an emergency stop.
    ros.wait_until(lambda: reports and values_of(reports[-1])['episodes'] == '6')
    found = values_of(reports[-1])
    assert (found['successes'], found['failures'], found['frozen_success']) == ('3', '3', '0.75')
    assert float(found['frozen_success_low']) == pytest.approx(0.30, abs=0.01)
    assert node.stop() == 0
    assert 'frozen policy, 4 episodes: success 75% (30% to 95%)' in node.output
    [episodes] = ros.folder.glob('runs/*/episodes.csv')
    assert episodes.read_text().endswith('6,6,1,1.0,terminated,failure,frozen,0\n')


@pytest.mark.parametrize('number', [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_with_no_settings_a_signal_saves_and_logs_where(ros, number):
    node, wire = ros.start('learner'), Wire(ros)
    wire.ask(), wire.ask(), wire.ask()
    while node.poll() is None:  # Ctrl-C under `ros2 launch` gives more than one.
        node.send_signal(number)
        time.sleep(0.002)
    assert node.returncode == 0, node.output
    [path] = ros.folder.glob('runs/*/*.npz')
    assert f'2 steps are saved in {path}' in node.output
    assert (load_learner(path).algorithm, load_learner(path).steps) == ('fitted_cl', 2)


def test_a_resumed_learner_keeps_its_algorithm_and_settings_under_reordered_names(ros, checkpoint):
    schema = Schema(SCHEMA['features'][::-1], SCHEMA['actions'][::-1])
    make_learner('q', schema, gamma=0.0, alpha=1.0).save(checkpoint)
    ros.start('learner', checkpoint=checkpoint)
    wire = Wire(ros)
    wire.ask(), wire.ask(reward='7')
    assert ros.saved().values([False, True]).tolist() == [0, 7]


def test_a_restart_halfway_gives_the_learner_of_one_whole_run(ros, checkpoint):
    schema = Schema(SCHEMA['features'], SCHEMA['actions'])
    whole, wire = make_learner('fitted_cl', schema), Wire(ros)
    for _ in range(2):
        node = ros.start('learner', checkpoint=checkpoint)
        active, action = 'on', wire.ask(applied=None)
        assert action == schema.actions[whole.act(schema.encode([active]))]
        for _ in range(30):
            after, reward = ('on', 1.0) if action == 'go' else ('off', 0.0)
            features = schema.encode([active]), schema.encode([after])
            whole.learn(Transition(features[0], schema.action_index[action], reward, features[1]))
            active, action = after, wire.ask(active=after, applied=action, reward=str(reward))
            assert action == schema.actions[whole.act(features[1])]
        assert node.stop() == 0
    assert_same(load_learner(checkpoint), whole)


def test_a_checkpoint_for_other_names_is_refused_with_the_difference(ros, checkpoint):
    make_learner('q', Schema(['on', 'lit'], SCHEMA['actions'])).save(checkpoint)
    before = checkpoint.read_bytes()
    Wire(ros)
    node = ros.start('learner', checkpoint=checkpoint)
    node.assert_refused('lacks features lit', 'adds features off')
    assert checkpoint.read_bytes() == before


def test_a_frozen_learner_with_no_checkpoint_is_refused(ros):
    ros.start('learner', learning=False, checkpoint='typo.npz').assert_refused('typo.npz')


def test_a_problem_with_refits_is_an_error_on_diagnostics(ros):
    program = """
from clrl_ros.learning.learner import Learner
from clrl_ros.nodes.learner import main
Learner.problem = 'refits hang'
main()
"""
    reports = ros.listen('/diagnostics', DiagnosticArray)
    ros.run(sys.executable, '-c', program, '--ros-args', '-p', 'algorithm:=q')
    Wire(ros).ask()
    wanted = DiagnosticStatus.ERROR, 'refits hang'
    ros.wait_until(lambda: wanted in [(r.status[0].level, r.status[0].message) for r in reports])


def test_every_parameter_has_a_description_and_every_number_a_range(ros):
    ros.start('learner', algorithm='biased_q')
    names = ['algorithm', 'checkpoint', 'learning', 'seed', 'gamma']
    found = ros.call('learner/describe_parameters', DescribeParameters, names=names).descriptors
    assert [descriptor.name for descriptor in found if descriptor.description] == names
    assert found[3].integer_range[0].from_value == 0
    assert found[4].floating_point_range[0].to_value == 1


def test_a_learner_that_crashes_while_frozen_restarts_frozen_until_it_is_told_to_learn(ros):
    given = {'algorithm': 'q', 'run_folder': ros.folder / 'run', 'learning': True}
    first = ros.start('learner', **given)
    Wire(ros).ask()
    ros.saved()
    ros.set_parameter('learner', 'learning', False)
    first.stop(signal.SIGKILL)
    reports = ros.listen('/diagnostics', DiagnosticArray)
    ros.start('learner', 'again', **given)

    def learning():
        statuses = [s for report in reports for s in report.status if 'again' in str(s)]
        return [pair.value for s in statuses for pair in s.values if pair.key == 'learning']

    assert ros.wait_until(learning)[0] == 'false'
    ros.set_parameter('again/learner', 'learning', True)
    assert not (ros.folder / 'run' / 'frozen').exists()
