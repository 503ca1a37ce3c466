"""A robot that is wrapped as a Gymnasium environment, and starts ROS for itself."""

import os
import signal
import sys
from importlib.util import find_spec

import pytest
from harness import PATIENCE

pytestmark = pytest.mark.skipif(not find_spec('gymnasium'), reason='needs gymnasium')

ENVIRONMENT = """
import os, gymnasium, rclpy

def note(word):
    with open('calls', 'a') as file:
        print(word, file=file)

class Arm(gymnasium.Env):
    action_space = gymnasium.spaces.Discrete(2)
    observation_space = gymnasium.spaces.Discrete(1)

    def __init__(self):
        rclpy.init()
        self.node = rclpy.create_node('arm')
        note('make')

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        note('step')
        rclpy.spin_once(self.node, timeout_sec=0.001)
        return 0, 0.0, False, False, {}

    def close(self):
        note('close' if rclpy.ok() else 'too_late_to_stop')
        self.node.destroy_node()
        rclpy.shutdown()

gymnasium.register('Arm-v0', Arm, max_episode_steps=7)
"""


@pytest.fixture
def clrl(ros):
    (ros.folder / 'arm.py').write_text(ENVIRONMENT)

    def start(verb, *flags):
        (ros.folder / 'calls').write_text('')
        command = [sys.executable, '-m', 'clrl_ros.cli', verb, 'gym:arm:Arm-v0', '--algorithm', 'q']
        return ros.run(*command, '--checkpoint', 'arm.npz', *flags, env=os.environ)

    return start


def calls(ros):
    return (ros.folder / 'calls').read_text().split()


def test_it_is_made_and_closed_once_and_takes_only_the_steps_asked_for(ros, clrl):
    for words, steps in [('run --steps 9', 9), ('train --steps 5', 5), ('eval --episodes 1', 7)]:
        process = clrl(*words.split())
        assert process.wait(PATIENCE) == 0, process.output
        assert calls(ros) == ['make', *['step'] * steps, 'close']


@pytest.mark.parametrize('verb', ['run', 'train'])
def test_after_a_signal_it_is_closed_while_it_can_still_publish(ros, clrl, verb):
    process = clrl(verb, '--steps', '1e9')
    ros.wait_until(lambda: 'step' in calls(ros))
    process.stop(signal.SIGTERM)
    assert [call for call in calls(ros) if call != 'step'] == ['make', 'close'], process.output
