"""Which of a changed task's actions each earlier action is."""

import numpy as np

from clrl_ros.experiments.migration.old_steps import OldSteps
from clrl_ros.learning.experience.records import NONE
from clrl_ros.protocol.names import parts_of
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Ints
from clrl_ros.robot.file.definition import ACTION


def action_map(old: OldSteps, schema: Schema) -> Ints:
    """The new index of each old action, or `NONE`. It goes by its commands, if those are known."""
    parts = _renamed_parts(old, schema)
    index = {frozenset(parts_of(action)): at for at, action in enumerate(schema.actions)}
    renamed = (frozenset(parts.get(part, '') for part in parts_of(a)) for a in old.schema.actions)
    return np.array([index.get(action, NONE) for action in renamed])


def _renamed_parts(old: OldSteps, schema: Schema) -> dict[str, str]:
    before, after = (
        dict.fromkeys(part for action in own.actions for part in parts_of(action))
        for own in (old.schema, schema)
    )
    if not (old.is_comparable and schema.definition):
        return {part: part for part in before}
    renamed = {part: part for part in before if part in after and ACTION + part not in old.changes}
    free = {
        tuple(sorted(old.former(meaning)[1:] for meaning in meanings)): part
        for part in after
        if part not in renamed and (meanings := schema.definition.labelled.get(ACTION + part))
    }
    for part in before:
        commands = tuple(meaning[1:] for meaning in old.definition.labelled.get(ACTION + part, []))
        if part not in renamed and commands in free:
            renamed[part] = free[commands]
    return renamed
