"""The legs do what the learner says, the robot is reset after 50 steps, and the learner learns."""

from diagnostic_msgs.msg import DiagnosticArray
from harness import values_of
from std_srvs.srv import Trigger

from clrl_ros import load_learner
from clrl_ros.nodes.simulation.system import node_parameters

NEEDS = ['mujoco']
LAUNCH_FILE = 'hexapod.launch.py'


def arguments(folder):
    return {'task': 'hexapod_gait', 'speed': 5, 'checkpoint': folder / 'gait.npz'}


def nodes(folder):
    system = node_parameters('hexapod_gait', speed=5)
    return {'learner': {'checkpoint': folder / 'gait.npz'}, **system}


def legs_obeyed(step):
    places = step['applied'].replace('=swing', '.hip=front').replace('=push', '.hip=back')
    return set(places.split(',')) <= set(step['active'].split())


def check(ros, folder):
    messages = ros.listen('observation', DiagnosticArray)

    def steps():
        return [values for values in map(values_of, messages) if 'applied' in values]

    ros.wait_until(lambda: any(step.get('end') == 'truncated' for step in steps()[:-2]))
    ros.wait_until(lambda: sum(map(legs_obeyed, steps())) >= 40)
    rewards = [float(step['reward']) for step in steps()]
    assert -0.3 < min(rewards) < -0.04  # A fall is felt, and the jump of the reset is not.
    assert 0.04 < max(rewards) < 0.3

    assert ros.call('learner/save', Trigger).success
    learner = load_learner(folder / 'gait.npz')
    assert learner.steps >= 30
    assert len(learner.schema.actions) == 64
