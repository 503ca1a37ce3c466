"""From the camera's images, the rover sees each ball come and go, and it learns in lock-step."""

from diagnostic_msgs.msg import DiagnosticArray
from harness import values_of

from clrl_ros.nodes.simulation.system import node_parameters

LAUNCH_FILE = 'rover.launch.py'
PLACES = ('left', 'ahead', 'right', 'unseen')
SIGHTS = {f'{ball}.x={place}' for ball in ('red', 'green', 'blue') for place in PLACES}


def arguments(folder):
    return {'task': 'rover_ball', 'speed': 0}


def nodes(folder):
    return {'learner': {}, **node_parameters('rover_ball', speed=0)}


def check(ros, folder):
    seen = set()

    def note(message):
        seen.update(values_of(message)['active'].split())

    ros.node.create_subscription(DiagnosticArray, 'observation', note, 1000)
    ros.wait_until(lambda: seen >= SIGHTS, 180)
    learner = ros.saved()
    assert learner.steps >= 3
    assert set(learner.schema.sensor_groups) == {'red', 'green', 'blue'}
