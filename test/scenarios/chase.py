"""The chase in a namespace, with settings from a file, is learned, shown, explained and saved."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from clrl_ros import load_learner

LAUNCH_FILE = 'chase.launch.py'
FILE = """
/**:
  ros__parameters: {seed: 1, balls: 4}
/**/learner:
  ros__parameters: {epsilon: 1, algorithm: q}
"""


def arguments(folder):
    (folder / 'file.yaml').write_text(FILE)
    given = {'algorithm': 'biased_q', 'seed': 5, 'checkpoint': folder / 'a b: ç.npz', 'rate': 500}
    return {'namespace': 'arena', 'params_file': folder / 'file.yaml', 'learning': True, **given}


def nodes(folder):
    shared = {'namespace': 'arena', 'seed': 5}
    own = {'algorithm': 'biased_q', 'epsilon': 1, 'checkpoint': folder / 'a b: ç.npz'}
    return {'learner': shared | own, 'grid_world': shared | {'balls': 4, 'rate': 500}}


def check(ros, folder):
    relevance = ros.listen('arena/relevance', DiagnosticArray)
    markers = ros.listen('arena/markers', MarkerArray)
    reports = ros.listen('/diagnostics', DiagnosticArray)

    def healthy():
        return {r.status[0].name for r in reports if r.status[0].level == DiagnosticStatus.OK}

    ros.wait_until(lambda: relevance and markers and len(healthy()) == 2)
    assert healthy() == {'/arena/learner', '/arena/grid_world'}
    first = relevance[-1].status[0]
    assert first.name == 'stage=1'
    assert [pair.key for pair in first.values] == ['ball1', 'ball2', 'ball3', 'ball4']
    assert all(0 <= float(pair.value) <= 1 for pair in first.values)
    assert [marker.ns for marker in markers[-1].markers].count('balls') == 4

    assert 'stage=' in ros.call('arena/learner/explain', Trigger).message
    assert ros.call('arena/learner/save', Trigger).success
    learner = load_learner(folder / 'a b: ç.npz')
    assert (learner.algorithm, learner.seed, learner.settings.epsilon) == ('biased_q', 5, 1.0)
    assert learner.steps > 0
