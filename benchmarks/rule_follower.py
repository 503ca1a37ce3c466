"""A robot that knows nothing but the text of a learner's rules."""

import re
from itertools import compress

from clrl_ros.learning.experience.parts import action_parts
from clrl_ros.protocol.names import parts_of


class RuleFollower:
    """Reads rules on features, on readings and their changes, and on the last actions."""

    def __init__(self, learner):
        self._schema, self._rules = learner.schema, learner.rules()
        self._parts = action_parts(learner.schema.actions)
        self.reset()

    def reset(self):
        self._actions, self._numbers = [], None

    def __call__(self, features, legal):
        numbers, on = self._schema.numbers(features), set(self._schema.active(features))
        before, self._numbers = self._numbers or numbers, numbers
        numbers = numbers | {f'{name}.change': x - before[name] for name, x in numbers.items()}
        for lag, action in enumerate(reversed(self._actions[-3:]), 1):
            on.update(compress(self._parts.past_names('action', lag), self._parts.codes[action]))

        def holds(condition):
            if match := re.fullmatch(r'(.+?)(<=|>)(.+)', condition):
                return (numbers[match[1]] > float(match[3])) == (match[2] == '>')
            return (condition.removeprefix('not ') in on) != condition.startswith('not ')

        rules = [rule for rule in self._rules if all(map(holds, rule.conditions))]
        told = {part for rule in rules for part in parts_of(rule.action)}
        matches = [len(told.intersection(parts_of(name))) for name in self._schema.actions]
        self._actions.append(matches.index(max(matches)))
        return self._actions[-1]
