"""Format 2 of a `fitted_cl` checkpoint.

Each field of the experience is an array, `experience.FIELD`. The rest is a tree in the JSON array
`learner`, whose objects have a `type` and the keys listed below, and whose arrays are `learner.N`.
"""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from clrl_ros.learning.checkpoint import Arrays, from_json, to_json
from clrl_ros.learning.experience.inputs import Inputs
from clrl_ros.learning.experience.memory import Memory
from clrl_ros.learning.experience.parts import ActionParts, action_parts
from clrl_ros.learning.experience.records import Experience
from clrl_ros.learning.fitted.refit import Findings
from clrl_ros.learning.fitted.relevance import Foresight
from clrl_ros.learning.fitted.smooth.basis import Basis
from clrl_ros.learning.fitted.smooth.coordinates import Coordinates
from clrl_ros.learning.fitted.smooth.estimate import SmoothEstimate
from clrl_ros.learning.fitted.smooth.exploration import SmoothExplorer
from clrl_ros.learning.fitted.smooth.model import ActionModel
from clrl_ros.learning.fitted.smooth.process import Doubt, Processes
from clrl_ros.learning.fitted.smooth.worth import Worth
from clrl_ros.learning.fitted.state import LearnerState
from clrl_ros.learning.fitted.teaching.forest import Forest
from clrl_ros.learning.fitted.teaching.leash import Leash
from clrl_ros.learning.fitted.teaching.teacher import Guided, Teacher
from clrl_ros.learning.fitted.trials import Attempt, Standing, Trials
from clrl_ros.learning.fitted.views.estimate import ViewEstimate, ViewValues
from clrl_ros.learning.fitted.views.exploration import ViewExplorer
from clrl_ros.learning.fitted.views.lexicon import Lexicon
from clrl_ros.learning.fitted.views.novelty import Novelty
from clrl_ros.learning.fitted.views.regression import Spreads
from clrl_ros.learning.fitted.views.tables import Grid, Table
from clrl_ros.learning.fitted.views.variables import Variable
from clrl_ros.protocol.schema import Schema

# The stored name of each class, and those of its fields in order. They outlive renames in the code.
TYPES: dict[type, tuple[str, str]] = {
    LearnerState: ('learner', 'experience explorer findings refit_due trials guided leash'),
    Findings: ('findings', 'degrees foresight changes fitted_at searched_at'),
    Foresight: ('foresight', 'rewards endings'),
    Trials: (
        'trials',
        'champion running standing attempt trials credit episodes judged_at best_reward '
        'has_endings told',
    ),
    Standing: ('standing', 'own newcomers exploring scatter repeats is_flawless leads'),
    Attempt: ('attempt', 'steps total is_flawless is_defence is_of_frozen was_taught'),
    Guided: ('guided', 'inputs own teacher margin'),
    Teacher: ('teacher', 'inputs forest actions fitted_at'),
    Forest: ('forest', 'columns thresholds children shares'),
    Leash: ('leash', 'freedom bar outgrown_at lessons'),
    Inputs: ('inputs', 'schema memory'),
    Memory: ('memory', 'delay actions speeds cues steadied'),
    ViewExplorer: ('view_explorer', 'estimate novelty is_rewarded ending_share'),
    Novelty: ('novelty', 'states legal tries ahead moves luck'),
    ViewEstimate: ('view_estimate', 'inputs views grown priors spreads grown_at'),
    ViewValues: ('view_values', 'lexicon grids keys weights doubts confidences means scales'),
    Lexicon: ('lexicon', 'variables context contexts focus'),
    Variable: ('variable', 'name group columns weights edges labels kind source levels'),
    Grid: ('grid', 'guard variables'),
    Table: ('table', 'grid parts ahead is_trend'),
    Spreads: ('spreads', 'noise state pair'),
    SmoothExplorer: ('smooth_explorer', 'estimate random_share tried'),
    SmoothEstimate: (
        'smooth_estimate',
        'inputs coordinates model worth momentum steepness error tuned_at',
    ),
    Coordinates: ('coordinates', 'low high typical logarithmic mean projection'),
    ActionModel: ('action_model', 'parts memory motion reward reward_doubt bounds'),
    Processes: ('processes', 'exponents kernel_weights linear_weights hyperparameters'),
    Doubt: ('doubt', 'posterior_root prior_root prior_variance noise'),
    Worth: ('worth', 'basis weights means doubt_root optimism'),
    Basis: ('basis', 'metric centres action_prior'),
}
_CLASSES = {name: kind for kind, (name, _) in TYPES.items()}
_STORED_APART = {Schema: 'schema', ActionParts: 'parts', Experience: 'experience'}


def to_arrays(state: LearnerState) -> Arrays:
    """The arrays of a checkpoint. They may be the state's own."""
    numbered: Arrays = {}

    def encode(value: Any) -> Any:
        kind = type(value)
        if kind in _STORED_APART:
            return {'type': _STORED_APART[kind]}
        if kind in TYPES:
            name, keys = TYPES[kind]
            own = [getattr(value, f.name) for f in fields(value)] if is_dataclass(value) else value
            return {'type': name, **dict(zip(keys.split(), map(encode, own), strict=True))}
        if kind is np.ndarray:
            numbered[name := f'learner.{len(numbered)}'] = value
            return {'type': 'array', 'name': name}
        if kind is dict:
            return {'type': 'map', 'items': {key: encode(item) for key, item in value.items()}}
        if kind is tuple:
            return {'type': 'tuple', 'items': list(map(encode, value))}
        if kind is list:
            return list(map(encode, value))
        return value.item() if isinstance(value, np.generic) else value

    return {**state.experience.to_arrays(), 'learner': to_json(encode(state)), **numbered}


def from_arrays(arrays: Arrays, schema: Schema) -> LearnerState:
    """The reverse of `to_arrays`, with arrays of its own."""
    experience = Experience.from_arrays(arrays, schema)
    apart = {'schema': schema, 'parts': action_parts(schema.actions), 'experience': experience}

    def decode(data: Any) -> Any:
        if isinstance(data, list):
            return list(map(decode, data))
        if not isinstance(data, dict):
            return data
        name = data['type']
        if name == 'array':
            return arrays[data['name']].copy()
        if name == 'map':
            return {key: decode(item) for key, item in dict(data['items']).items()}
        if name == 'tuple':
            return tuple(map(decode, data['items']))
        if name in apart:
            return apart[name]
        kind = _CLASSES[name]
        return kind(*(decode(data[key]) for key in TYPES[kind][1].split()))

    state = decode(from_json(arrays['learner']))
    if not isinstance(state, LearnerState):
        raise TypeError('it holds no learner')
    return state
