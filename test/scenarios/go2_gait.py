"""The legs do what the learner says, and a fall is a failure after which the robot is reset.

Where the Go2's URDF is not installed, a small one with the same joints stands in.
"""

from diagnostic_msgs.msg import DiagnosticArray
from harness import values_of
from legged_files import HAS_GO2, write_quadruped

from clrl_ros.nodes.simulation.system import node_parameters

NEEDS = ['mujoco']
LAUNCH_FILE = 'legged.launch.py'


def body(folder):
    return {} if HAS_GO2 else write_quadruped(folder)


def arguments(folder):
    return {'task': 'go2_gait', 'speed': 0, **body(folder)}


def nodes(folder):
    system = node_parameters('go2_gait', speed=0)
    system['legged_sim'] |= body(folder)
    return {'learner': {}, **system}


def legs_obeyed(step):
    """How many did. A thigh is at a smaller angle with its foot ahead, unless a fall bends it."""
    readings = dict(pair.split('=') for pair in step['readings'].split())
    moves = dict(part.split('=') for part in step['applied'].split(','))
    return sum((float(readings[f'{leg}.thigh']) < 0.85) == (moves[leg] == 'swing') for leg in moves)


def check(ros, folder):
    messages = ros.listen('observation', DiagnosticArray)

    def steps():
        return [values for values in map(values_of, messages) if 'applied' in values]

    ros.wait_until(lambda: any(step.get('result') == 'failure' for step in steps()[:-2]))
    ros.wait_until(lambda: len(steps()) >= 40)
    assert sum(map(legs_obeyed, steps())) > 0.7 * 4 * len(steps())
    assert len(ros.saved().schema.actions) == 16
