"""In lock-step, the rover reaches goals with no crash, and each step is one period long."""

from diagnostic_msgs.msg import DiagnosticArray
from harness import seconds_of, values_of

from clrl_ros.nodes.simulation.system import node_parameters

LAUNCH_FILE = 'rover.launch.py'


def arguments(folder):
    return {'task': 'rover_goal', 'speed': 0}


def nodes(folder):
    return {'learner': {}, **node_parameters('rover_goal', speed=0)}


def check(ros, folder):
    messages, successes = ros.listen('observation', DiagnosticArray), []

    def count(message):
        values = values_of(message)
        assert values.get('result') != 'failure'
        successes.extend([values] * ('result' in values))

    ros.node.create_subscription(DiagnosticArray, 'observation', count, 1000)
    ros.wait_until(lambda: len(successes) >= 2, 180)
    assert all(9 < float(values['reward']) < 11 for values in successes)
    steps = {int(values_of(m)['step']): m for m in messages}
    lengths = [
        seconds_of(m) - seconds_of(steps[n - 1])
        for n, m in steps.items()
        if n - 1 in steps and 'applied' in values_of(m)
    ]
    assert sum(abs(length - 0.2) < 1e-6 for length in lengths) > 0.95 * len(lengths)
    assert 'goal.bearing' in ros.saved().schema.readings
