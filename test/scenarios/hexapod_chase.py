"""A checkpoint from the grid world takes the hexapod to all three balls, and goes on learning."""

from itertools import islice

from diagnostic_msgs.msg import DiagnosticArray
from harness import values_of
from std_srvs.srv import Trigger

from clrl_ros import load_learner, make_learner
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import interact
from clrl_ros.nodes.simulation.system import node_parameters

NEEDS = ['mujoco']
LAUNCH_FILE = 'hexapod.launch.py'
GRID_STEPS = 6000


def grid_checkpoint(folder):
    world = make_world('chase')
    learner = make_learner('fitted_cl', world.schema)
    for _ in islice(interact(learner, world), GRID_STEPS):
        pass
    learner.save(folder / 'grid.npz')
    return folder / 'grid.npz'


def arguments(folder):
    return {'task': 'hexapod_chase', 'speed': 5, 'checkpoint': grid_checkpoint(folder)}


def nodes(folder):
    system = node_parameters('hexapod_chase', speed=5)
    return {'learner': {'checkpoint': grid_checkpoint(folder)}, **system}


def check(ros, folder):
    messages = ros.listen('observation', DiagnosticArray)
    ending = ros.wait_until(lambda: [step for step in map(values_of, messages) if 'end' in step])[0]
    assert (ending['end'], float(ending['reward'])) == ('terminated', 10)
    ros.wait_until(lambda: 'stage=1' in values_of(messages[-1])['active'])

    assert ros.call('learner/save', Trigger).success
    assert load_learner(folder / 'grid.npz').steps > GRID_STEPS
