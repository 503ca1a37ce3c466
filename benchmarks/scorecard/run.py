"""One learner on one row with one seed, and the key under which its result is kept."""

import hashlib
import json
import sys
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np

from benchmarks.scorecard.peers.inputs import StackedPolicy, StackedWorld
from benchmarks.scorecard.rows import ROWS
from benchmarks.scorecard.settling import Settling
from clrl_ros import make_learner
from clrl_ros.experiments.code_digest import PACKAGE, code_digest
from clrl_ros.experiments.training import interact
from clrl_ros.learning.algorithms import ALGORITHMS, learner_type

_PEERS = {
    'r_max': 'r_max:RMax',
    'policy_search': 'policy_search:PolicySearch',
    'pair_model': 'pair_model:PairModel',
    'xcsf': 'classifier_system:ClassifierSystem',
}


class Run(NamedTuple):
    """What to measure."""

    learner: str
    row: str
    seed: int
    settings: dict

    def measure(self) -> dict:
        """Train until it has settled, or cannot. A peer is imported only when it has to run."""
        row = ROWS[self.row]
        settling = Settling(row, self.seed)
        if self.learner in ('dqn', 'ppo'):
            train = resolve_name(f'{__package__}.peers.sb3:train')
            train(row, self.seed, settling, self.learner, **self.settings)
            return settling.result()
        if self.learner in ALGORITHMS:
            world = row.make(self.seed)
            learner = make_learner(self.learner, world.schema, self.seed, **self.settings)
            policy = learner.policy()
        else:
            world = StackedWorld(row, self.seed)
            kind = resolve_name(f'{__package__}.peers.{_PEERS[self.learner]}')
            learner = kind(world.schema, self.seed, **self.settings)
            policy = StackedPolicy(row, world.schema, partial(learner.act, explore=False))
        settling.start()
        for transition in interact(learner, world):
            settling.count(transition)
            if settling.finished(policy):
                break
        return settling.result()


def result_key(learner: str, row_name: str, settings: dict) -> str:
    """Changes with the row and the settings, and for our learners with their code."""
    row = ROWS[row_name]
    terms = [asdict(row.goal), row.episodes, row.cap, row.past_actions, row.past_observations]
    code = _code_of(learner) if learner in ALGORITHMS else ''
    identity = json.dumps([terms, _behaviour(row_name), settings, code], sort_keys=True)
    return hashlib.sha256(identity.encode()).hexdigest()[:12]


def _code_of(learner: str) -> str:
    """The learner's own folder, and what all learners share."""
    home = Path(sys.modules[learner_type(learner).__module__].__file__).relative_to(PACKAGE)
    folders = [home.parts[1], *['experience'] * (learner == 'fitted_cl')]
    own = [path for folder in folders for path in (PACKAGE / 'learning' / folder).rglob('*.py')]
    return code_digest([*own, *PACKAGE.glob('learning/*.py'), *PACKAGE.glob('protocol/*.py')])


@cache
def _behaviour(row_name: str) -> list:
    """A few steps of the row's world, so that its results outlive a change that only moves code."""
    world, seen = ROWS[row_name].make(0), []
    now = world.reset()
    for _ in range(8):
        now = world.step(world.references()['random'](now.features, now.legal))
        seen.append(np.rint(100 * np.append(now.features, now.reward)).astype(int).tolist())
        now = world.reset() if now.ended else now
    return seen
