"""Old steps as records of a changed task, with an account of what became of them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import compress

import numpy as np

from clrl_ros.errors import InputError, listed
from clrl_ros.experiments.migration import rescoring
from clrl_ros.experiments.migration.action_map import action_map
from clrl_ros.experiments.migration.derivation import derive
from clrl_ros.experiments.migration.old_steps import SIDES, OldSteps, OldValues
from clrl_ros.learning.experience.records import NONE, UNMEASURED, Experience, Records, legal_in
from clrl_ros.protocol.names import variable_of
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits
from clrl_ros.robot.file.definition import (
    ENDING,
    FEATURE,
    PERIOD,
    REWARD,
    amount_text,
    scored_features,
)
from clrl_ros.robot.file.robot_file import Robot
from clrl_ros.worlds.world import FEATURES

_COPIED = 'step', 'place', 'reward', 'terminated', 'truncated', 'is_taught'


class Carried:
    """`records` are the steps that are kept. `robot` is the new task's file, if it has one."""

    def __init__(
        self, records: Records, earlier: Schema, schema: Schema, robot: Robot | None
    ) -> None:
        old = self._old = OldSteps(records, earlier, schema)
        self._schema, self._robot = schema, robot if old.is_comparable else None
        names = '' if self._robot else earlier.difference(schema)
        self.changes = list(filter(None, [names, *old.changes.values()]))
        self.notes: list[str] = []
        """What was done to the steps, and what they cannot know."""
        self._new = Experience(schema).blank(len(records))
        self._kept = np.ones(len(records), bool)
        for field in _COPIED:
            self._new[field] = records[field]
        self._columns = derive(old, self._robot) if self._robot else self._by_name()
        self._carry_senses()
        self._carry_actions()
        if self._robot:
            self._score_again(self._robot)
        elif old.is_comparable:
            self.notes.append('rewards and endings stay as they were')
        else:
            self.notes.append(
                'the checkpoint has no definition of this kind of task: names are taken to mean '
                'what they did, and rewards and endings stay as they were'
            )
        self._note_senses()
        if PERIOD in old.changes:
            self.notes.append('old steps keep their length, so go on learning with the new period')
        self.records = self._new[self._kept]
        if not len(self.records):
            raise InputError(f'no step can be kept: {listed(self.notes, "; ")}')

    def _by_name(self) -> dict[str, OldValues]:
        old = self._old
        return {
            n: old.nothing if FEATURES in old.changes else old.named(n) for n in self._schema.sensed
        }

    def _carry_senses(self) -> None:
        schema, new, columns = self._schema, self._new, self._columns
        unknown = np.column_stack([~columns[name].known for name in schema.sensed])
        if unknown.all():
            changes = listed(self.changes, '; ')
            raise InputError(f"old steps know none of this task's features: {changes}")
        new['unknown'] = np.packbits(unknown, axis=1)
        for row, side in enumerate(SIDES):
            if schema.features:
                bits = np.column_stack([columns[name].is_on[row] for name in schema.features])
                new[f'{side}features'] = np.packbits(bits, axis=1)
            for index, name in enumerate(schema.readings):
                column = columns[name]
                new[f'{side}readings'][:, index] = np.where(
                    column.known, column.values[row], np.nan
                )
            for index, name in enumerate(schema.measured if self._robot else ()):
                new[f'{side}measured'][:, index] = columns[name].values[row]

    def _note_senses(self) -> None:
        schema, columns = self._schema, self._columns
        sensed = {variable_of(name): columns[name] for name in schema.sensed}
        self._note_unknown(sensed, 'the policy can use that only after new steps')
        fresh = [name for name in schema.sensed if columns[name].known.any() and self._is_new(name)]
        if fresh:
            self.notes.append(f'derived from stored numbers: {listed(_variables(fresh))}')

    def _is_new(self, name: str) -> bool:
        labels = {FEATURE + name, FEATURE + variable_of(name)}
        return name not in self._old.schema.sensed_index or bool(labels & self._old.changes.keys())

    def _carry_actions(self) -> None:
        old, new, names = self._old, self._new, self._schema.actions
        moved = action_map(old, self._schema)
        stays = moved != NONE
        # The position after the last action stands for any that has been removed.
        previous = np.append(np.where(stays, moved, len(names)), [len(names), NONE])
        new['previous_action'] = previous[old.records['previous_action']]
        new['action'] = moved[old.records['action']]
        new['advice'] = np.append(moved, NONE)[old.records['advice']]
        for row, side in enumerate(SIDES):
            legal = self._allowed_by_guards(row)
            legal[:, moved[stays]] = legal_in(old.records, old.schema, side)[:, stays]
            legal[~legal.any(1)] = True
            new[f'{side}legal'] = np.packbits(legal, axis=1)
        gone = listed(compress(old.schema.actions, ~stays))
        self._drop(new['action'] == NONE, f'whose action is gone or does something else: {gone}')
        if untried := [name for index, name in enumerate(names) if index not in moved]:
            self.notes.append(
                f'no old step tried {listed(untried)}; only new steps can show its worth'
            )

    def _allowed_by_guards(self, row: int) -> Bits:
        legal = np.ones((len(self._new), len(self._schema.actions)), bool)
        for feature, forbidden in self._robot.actions.guards if self._robot else ():
            legal &= ~np.outer(self._columns[feature].is_on[row], forbidden)
        return legal

    def _score_again(self, robot: Robot) -> None:
        old, new, columns = self._old, self._new, self._columns
        scored = scored_features(robot.rewards, robot.episode)
        labels = {FEATURE + d.name for d in robot.detectors if scored & d.levels.keys()}
        if not any(x.startswith((REWARD, ENDING)) or x in labels for x in old.changes):
            return
        is_stored = (old.records['next_measured'] != UNMEASURED).any(1) | (not old.schema.measured)
        if count := np.count_nonzero(~is_stored):
            self.notes.append(
                f'{count:,} steps hold no inputs of their reward, which stays as it was'
            )
            new['measured'][~is_stored] = new['next_measured'][~is_stored] = UNMEASURED
        is_over, ends = rescoring.endings(len(new), columns, robot)
        self._drop(is_over & is_stored, 'that now come after the end of their episode')
        rows = is_stored & self._kept
        rewards = rescoring.rewards(new, columns, robot)
        paid = np.count_nonzero(~np.isclose(rewards, new['reward'])[rows])
        ended = np.count_nonzero((ends != new['terminated'])[rows])
        self.notes.append(f'scored again: {paid:,} rewards and {ended:,} endings have changed')
        new['truncated'][rows] = ((new['truncated'] | new['terminated']) & ~ends)[rows]
        new['reward'][rows], new['terminated'][rows] = rewards[rows], ends[rows]
        inputs = {name: columns[name] for name in sorted(scored)}
        for name, index in robot.stored.amounts.items():
            inputs[amount_text(robot.rewards.measured[index])] = columns[name]
        self._note_unknown(inputs, 'there it pays nothing and ends nothing', is_stored)

    def _drop(self, rows: Bits, which: str) -> None:
        if count := np.count_nonzero(rows & self._kept):
            self.notes.append(f'dropped {count:,} steps {which}')
        self._kept &= ~rows

    def _note_unknown(
        self, columns: Mapping[str, OldValues], effect: str, among: Bits | bool = True
    ) -> None:
        names = defaultdict(list)
        for name, column in columns.items():
            names[np.count_nonzero(~column.known & among & self._kept)].append(name)
        for count in sorted(names.keys() - {0}):
            self.notes.append(f'{count:,} old steps cannot know {listed(names[count])}; {effect}')


def _variables(names: Iterable[str]) -> Iterable[str]:
    return dict.fromkeys(map(variable_of, names))
