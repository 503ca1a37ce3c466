"""`clrl run`, as a real process."""

import os
import re
import sys

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from harness import PATIENCE
from sensor_msgs.msg import LaserScan
from wire import assert_same_as_without_ros

from clrl_ros import load_learner
from clrl_ros.cli.main import main

RUN = [sys.executable, '-m', 'clrl_ros.cli', 'run']


def test_it_learns_as_train_does_and_prints_plain_lines(ros):
    flags = ['--algorithm', 'biased_q', '--steps', 500, '--seed', 2]
    run = ros.run(*RUN, 'chase', *flags)
    assert run.wait(PATIENCE) == 0, run.output
    assert '\x1b' not in run.output
    assert 'step 500 of 500' in run.output
    steps = dict(re.findall(r'^(random|greedy) +([\d.]+)', run.output, re.MULTILINE))
    assert 12 < float(steps['greedy']) < 15 and 230 < float(steps['random']) < 300
    assert re.search(r'relevance +stage=1.*\nball1 +[01]\.\d\d', run.output)
    [folder] = ros.folder.glob('runs/chase-*')
    assert_same_as_without_ros(folder / 'checkpoint.npz', 'chase', 'biased_q', 2, 500)


def test_in_a_terminal_it_draws_and_others_see_its_topics_until_ctrl_c(ros):
    observations = ros.listen('arena/observation', DiagnosticArray)
    flags = ['--algorithm', 'q', '--rate', 100, '--namespace', 'arena', '--checkpoint', 'c.npz']
    terminal = os.environ | {'FORCE_COLOR': '1', 'TERM': 'xterm', 'PYTHONUTF8': '1'}
    run = ros.run(*RUN, 'chase', *flags, env=terminal)
    ros.wait_until(lambda: len(observations) > 5 and '█' in run.output and 'ball3' in run.output)
    assert re.search(r'(\. |R )(\S ){8}', run.output) and 'reward a step' in run.output
    assert run.stop() == 0, run.output
    assert load_learner(ros.folder / 'c.npz').steps >= 5


def test_a_simulated_robot_is_drawn_while_it_learns_below_sim(ros):
    scans = ros.listen('sim/scan', LaserScan)
    terminal = os.environ | {'FORCE_COLOR': '1', 'TERM': 'xterm', 'PYTHONUTF8': '1'}
    run = ros.run(*RUN, 'rover_goal', '--checkpoint', 'c.npz', env=terminal)
    ros.wait_until(lambda: len(scans) > 60 and ' G ' in run.output)
    assert run.stop() == 0, run.output
    assert load_learner(ros.folder / 'c.npz').steps >= 20


def test_the_help_lists_the_flags_of_a_robot_file(capsys):
    with pytest.raises(SystemExit):
        main(['run', 'my_robot.yaml', '--help'])
    assert {'--autostart', '--use-sim-time'} <= set(capsys.readouterr().out.split())


def test_an_untrained_policy_is_not_run_frozen(ros):
    ros.run(*RUN, 'chase', '--frozen', '--checkpoint', 'typo').assert_refused('--checkpoint')
