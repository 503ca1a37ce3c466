"""Opening a `fitted_cl` checkpoint of format 1, with all its experience and its frozen policy."""

from typing import Any

import numpy as np

from clrl_ros.learning.checkpoint import Arrays, from_json
from clrl_ros.learning.experience.inputs import Inputs
from clrl_ros.learning.experience.records import Experience
from clrl_ros.learning.fitted.refit import Findings
from clrl_ros.learning.fitted.state import LearnerState
from clrl_ros.learning.fitted.views.estimate import ViewEstimate, ViewValues
from clrl_ros.learning.fitted.views.exploration import ViewExplorer
from clrl_ros.learning.fitted.views.lexicon import Lexicon
from clrl_ros.learning.fitted.views.regression import Spreads
from clrl_ros.learning.fitted.views.tables import Grid, Table
from clrl_ros.learning.fitted.views.variables import Variable, steps_up
from clrl_ros.protocol.schema import Schema

_PROVEN = 3
"""The credit at which the model on trial gave the frozen policy."""
_RENAMED = {'before': 'features', 'after': 'next_features'}


def from_format_1(arrays: Arrays, schema: Schema, steps: int) -> LearnerState:
    """The model that gave the frozen policy becomes the latest estimate."""
    prefix = 'tried' if from_json(arrays['trial'])['credit'] >= _PROVEN else 'model'
    data = from_json(arrays[f'{prefix}.structure'])
    lexicon = data['policy']['lexicon']
    variables = {
        name: Variable(
            name, group, bits, weights, steps_up(len(labels), offset), labels, kind, source
        )
        for name, group, _, bits, weights, offset, labels, kind, _, source in lexicon[
            'variables'
        ].values()
    }
    names = 'keys', 'weights', 'doubts', 'confidences', 'means', 'scales'
    values = ViewValues(
        Lexicon(variables, lexicon['context'], lexicon['contexts'], lexicon['focus']),
        [_grid(*grid) for grid in data['policy']['grids']],
        *(arrays[f'{prefix}.{name}'] for name in names),
    )
    grown = [Table(_grid(*grid), tuple(parts)) for grid, parts, _ in data['grown']]
    start = data['priors'], Spreads(*data['spreads']), data['searched']
    explorer = ViewExplorer.unplanned(ViewEstimate(Inputs(schema), values, grown, *start))
    explorer.is_rewarded = not from_json(arrays['exploration'])['unrewarded']
    degrees = {
        label: {group: (degree, 0.0, 1.0) for group, degree in own.items()}
        for label, own in data['relevance'].items()
    }
    changes = tuple((step, 0) for step in data['changes'])
    findings = Findings(degrees, changes=changes, fitted_at=steps if degrees else 0)
    due = from_json(arrays['schedule'])['due']
    return LearnerState(_experience(arrays['experience'], schema), explorer, findings, due)


def _grid(guard: list[Any], variables: list[str]) -> Grid:
    return Grid(tuple((name, value) for name, value in guard), tuple(variables))


def _experience(old: Any, schema: Schema) -> Experience:
    """A step's place in its episode was not stored, so it is read off the steps before it."""
    experience = Experience(schema)
    records = experience.blank(len(old))
    for name in old.dtype.names:
        records[_RENAMED.get(name, name)] = old[name]
    follows = (np.diff(old['step']) == 1) & ~old['terminated'][:-1]
    follows &= (old['after'][:-1] == old['before'][1:]).all(1)
    index = np.arange(len(old))
    records['place'][1:] = index[1:] - np.maximum.accumulate(np.where(follows, 0, index[1:]))
    experience.replace(records)
    return experience
