"""`clrl eval ROBOT.yaml`, as a real process on a robot with one switch."""

import json
import signal
import sys

import numpy as np
import pytest
import toy_robot
from harness import PATIENCE
from robot_files import BOOL, write_robot

from clrl_ros import Schema, Transition, make_learner
from clrl_ros.cli.main import main

FEATURES = {'switch': {'topic': 'switch', 'type': BOOL}}


def prepare(folder, **episode):
    """The policy drives forward, which turns the switch on."""
    learner, off = make_learner('q', Schema(['switch'], ['left', 'forward'])), np.zeros(1, bool)
    for features in (off, ~off):
        learner.learn(Transition(features, 1, 1.0, features, terminated=True))
    learner.save(folder / 'policy.npz')
    reward = [{'action': 'forward', 'value': 2}]
    sections = {'period': toy_robot.PERIOD, 'features': FEATURES, 'reward': reward}
    robot = write_robot(folder, episode=episode or None, **sections)
    return ['eval', str(robot), '--checkpoint', str(folder / 'policy.npz'), '--json']


def start(ros, *words):
    with (ros.folder / 'result.json').open('w') as output:
        return ros.run(sys.executable, '-m', 'clrl_ros.cli', *words, '--autostart', stdout=output)


def test_it_plays_the_episodes_asked_for_and_leaves_the_robot_standing(ros, capsys):
    words = prepare(ros.folder, success=['switch'], reset='none')
    before, robot = (ros.folder / 'policy.npz').read_bytes(), ros.run(*toy_robot.COMMAND)
    process = start(ros, *words, '--episodes', 3)
    assert process.wait(PATIENCE) == 0, process.output
    found = json.loads((ros.folder / 'result.json').read_text())
    assert (found['episodes'], found['success'], found['failure']) == (3, 1, 0)
    assert found['mean_return'] == 2 * found['mean_steps']
    assert found['intervals']['success'] == pytest.approx([0.4385, 1], abs=1e-4)
    assert not toy_robot.commands(robot)[-1][1]
    assert (ros.folder / 'policy.npz').read_bytes() == before
    assert 'learned nothing new' in process.output and 'are saved' not in process.output
    main(['explain', found['run'], '--step', '3'])  # The checkpoint had two steps.
    assert 'step 3: forward, chosen by the frozen policy' in capsys.readouterr().out


def test_after_ctrl_c_it_reports_the_episodes_so_far(ros):
    robot = ros.run(*toy_robot.COMMAND)
    process = start(ros, *prepare(ros.folder, steps=2, reset='none'), '--episodes', 10**6)
    ros.wait_until(lambda: 'frozen policy, ' in process.output)
    assert process.stop() == 128 + signal.SIGINT, process.output
    found = json.loads((ros.folder / 'result.json').read_text())
    assert found['mean_steps'] == 2 and 'success' not in found
    assert not toy_robot.commands(robot)[-1][1]


@pytest.mark.parametrize(
    ('flags', 'cause'),
    [
        ('', 'never ends an episode; give --steps'),
        ('--checkpoint typo.npz', 'a --checkpoint that exists'),
        ('--references', 'no scripted policies'),
        ('--gamma 1', "unknown flag '--gamma'"),
    ],
)
def test_bad_input_is_refused_before_anything_starts(tmp_path, capsys, flags, cause):
    assert main([*prepare(tmp_path), *flags.split()]) == 2
    assert cause in capsys.readouterr().err
