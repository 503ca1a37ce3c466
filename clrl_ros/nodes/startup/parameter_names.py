"""The names of all our nodes' parameters, any of which a section for every node may hold."""

from contextlib import suppress

from clrl_ros.errors import InputError
from clrl_ros.experiments.tasks import tasks_of, world_type
from clrl_ros.learning.algorithms import ALGORITHMS, learner_type
from clrl_ros.nodes.simulation.system import SIMULATORS
from clrl_ros.nodes.startup.settings import BridgeSettings, LearnerNodeSettings, WorldNodeSettings
from clrl_ros.settings import Settings


def parameter_names() -> set[str]:
    """Those of each node, each algorithm and each simulated task."""
    kinds: list[type[Settings]] = [
        BridgeSettings,
        LearnerNodeSettings,
        *SIMULATORS.values(),
        WorldNodeSettings,
        *(learner_type(name).settings_type for name in ALGORITHMS),
    ]
    for task in tasks_of('grid_world'):
        with suppress(InputError):  # A task whose extra is not installed cannot be running.
            kinds.append(world_type(task).settings_type)
    return {name for kind in kinds for name in kind.declarations()}
