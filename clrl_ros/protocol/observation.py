"""The text of the protocol's messages. A message is any object shaped like the ROS one."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from clrl_ros import limits
from clrl_ros.errors import InputError, listed, quoted, unknown
from clrl_ros.protocol.names import value_of, variable_of
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import RESULTS, Measurements, Outcome
from clrl_ros.settings import Declaration

BY_LEARNER, BY_TEACHER = _BY_VALUES = 'learner', 'teacher'
_OBSERVATION_KEYS = (
    'run',
    'step',
    'active',
    'applied',
    'reward',
    'end',
    'result',
    'legal',
    'readings',
    'measured',
    'by',
    'advice',
)
_ANSWER_KEYS = ('run', 'step', 'action')
_SCHEMA_KEYS = ('features', 'actions', 'context', 'readings', 'period', 'definition')
_ENDS = ('terminated', 'truncated')
_INTEGER = re.compile(r'[+-]?[0-9]{1,20}')
_PERIOD = Declaration(1.0, 'Seconds a step.', 1e-6, 1e6)


class Observation(NamedTuple):
    """One step of a run. `applied` is the action that led here."""

    run: str
    step: int
    outcome: Outcome
    applied: int | None = None
    by: str | None = None
    """Who chose `applied`, if the world says."""

    @property
    def needs_answer(self) -> bool:
        """Whether the episode goes on, with some action legal."""
        return not self.outcome.ended and self.outcome.can_act


def observation_values(observation: Observation, schema: Schema) -> dict[str, str]:
    """The keys and values of an `observation` message."""
    run, step, outcome, applied, by = observation
    features, reward, terminated, truncated, legal, result, measured, advice = outcome
    values = {'run': run, 'step': str(step), 'active': ' '.join(schema.active(features))}
    if schema.readings:
        values['readings'] = _pairs(schema.numbers(features))
    if measured:
        values['measured'] = _pairs(measured)
    if applied is not None:
        values.update(applied=schema.actions[applied], reward=repr(float(reward)))
        if by:
            values['by'] = by
    if advice is not None:
        values['advice'] = schema.actions[advice]
    if terminated or truncated:
        values['end'] = 'terminated' if terminated else 'truncated'
    if result:
        values['result'] = result
    if legal is not None:
        values['legal'] = ' '.join(schema.actions[index] for index in legal.nonzero()[0].tolist())
    return values


def parse_observation(message: Any, schema: Schema) -> Observation:
    """Read an `observation` message, or raise an `InputError` that names its fault."""
    values = _read(message, _OBSERVATION_KEYS, required=3)
    applied, end, legal = values.get('applied'), values.get('end'), values.get('legal')
    if applied is not None and 'reward' not in values:
        raise InputError('the key reward is missing; it goes with applied')
    if end is not None and end not in _ENDS:
        raise unknown('end', end, _ENDS)
    if (result := values.get('result')) is not None:
        if result not in RESULTS:
            raise unknown('result', result, RESULTS)
        if end != 'terminated':
            raise InputError('the key result goes with an end of terminated')
    if (by := values.get('by')) is not None and by not in _BY_VALUES:
        raise unknown('by', by, _BY_VALUES)
    step = _step(values['step'])
    readings = parse_readings(values.get('readings', '').split(maxsplit=limits.READINGS), schema)
    outcome = Outcome(
        schema.encode(values['active'].split(maxsplit=limits.FEATURES), readings),
        _reward(values.get('reward', '0')),
        end == 'terminated',
        end == 'truncated',
        None if legal is None else schema.encode_legal(legal.split(maxsplit=limits.ACTIONS)),
        result,
        _measurements(values['measured']) if 'measured' in values else None,
        _action(values['advice'], schema) if 'advice' in values else None,
    )
    return Observation(
        values['run'], step, outcome, None if applied is None else _action(applied, schema), by
    )


def answer_values(observation: Observation, action: int, schema: Schema) -> dict[str, str]:
    """The keys and values of the `action` message that answers an observation."""
    return {'run': observation.run, 'step': str(observation.step), 'action': schema.actions[action]}


def parse_answer(message: Any, observation: Observation, schema: Schema) -> int | None:
    """The legal action in an `action` message; None if it answers another observation."""
    values = _read(message, _ANSWER_KEYS, required=3)
    if (values['run'], _step(values['step'])) != (observation.run, observation.step):
        return None
    action = _action(values['action'], schema)
    legal = observation.outcome.legal
    if legal is not None and not legal[action]:
        raise InputError(f'the action {quoted(values["action"])} is not legal now')
    return action


def schema_text(schema: Schema, period: float | None) -> str:
    """The JSON of a `schema` message; `period` is in seconds, or None for lock-step."""
    definition = {'definition': schema.definition.as_dict()} if schema.definition else {}
    return json.dumps({**schema.as_dict(), 'period': period, **definition}, ensure_ascii=False)


def parse_schema(text: str) -> tuple[Schema, float | None]:
    """The schema and the period in a `schema` message."""
    _check_length(len(text))
    try:
        data = json.loads(text)
    except (RecursionError, ValueError) as error:
        raise InputError(f'not valid JSON: {error}') from None
    if not isinstance(data, dict):
        raise InputError(f'expected a JSON object, not {quoted(text)}')
    _check_keys(data, _SCHEMA_KEYS, required=2)
    period, definition = data.pop('period', None), data.pop('definition', None)
    schema = Schema.from_data(data, definition)
    return schema, None if period is None else float(_PERIOD.check('period', period))


def _read(message: Any, keys: Sequence[str], required: int) -> dict[str, str]:
    if len(message.status) != 1:
        raise InputError(f'expected one status, not {len(message.status)}')
    values: dict[str, str] = {}
    for pair in message.status[0].values:
        key = pair.key
        if key in values:
            raise InputError(f'the key {quoted(key)} is repeated')
        values[key] = pair.value
    _check_keys(values, keys, required)
    _check_length(sum(map(len, values.values())))
    if len(values['run']) > limits.NAME_LENGTH:
        raise InputError(f'run is past the limit of {limits.NAME_LENGTH} characters')
    return values


def _check_keys(values: dict[str, Any], keys: Sequence[str], required: int) -> None:
    """Allow only `keys`, of which the first `required` must be there."""
    for key in values:
        if key not in keys:
            raise unknown('key', key, keys)
    for key in keys[:required]:
        if key not in values:
            raise InputError(f'the key {key} is missing')


def _check_length(length: int) -> None:
    if length > limits.MESSAGE_LENGTH:
        raise InputError(f'{length:,} characters is past the limit of {limits.MESSAGE_LENGTH:,}')


def _step(text: str) -> int:
    if not _INTEGER.fullmatch(text):
        raise InputError(f'step must be an integer, not {quoted(text)}')
    return int(text)


def _action(name: str, schema: Schema) -> int:
    if name not in schema.action_index:
        raise unknown('action', name, schema.actions)
    return schema.action_index[name]


def parse_readings(pairs: Sequence[str], schema: Schema) -> dict[str, float]:
    """Read every reading of the schema, each given as `name=number`."""
    readings: dict[str, float] = {}
    for pair in pairs:
        name = variable_of(pair)
        if name in readings:
            raise InputError(f'the reading {quoted(name)} is repeated')
        try:
            readings[name] = float(value_of(pair) or '')
        except ValueError:
            raise InputError(f'expected a reading as name=number, not {quoted(pair)}') from None
    if missing := [name for name in schema.readings if name not in readings]:
        raise InputError(f'missing readings: {listed(missing)}; give nan for one that has no value')
    return readings


def _pairs(numbers: Measurements) -> str:
    return ' '.join(f'{name}={float(number)!r}' for name, number in numbers.items())


def _measurements(text: str) -> Measurements:
    """Any names will do: a learner stores those that its definition has."""
    pairs = (pair.rpartition('=') for pair in text.split(maxsplit=limits.MEASURED))
    try:
        return {name: float(number) for name, _, number in pairs}
    except ValueError:
        raise InputError(f'expected measured as name=number, not {quoted(text)}') from None


def _reward(text: str) -> float:
    try:
        reward = float(text)
    except ValueError:
        raise InputError(f'reward must be a number, not {quoted(text)}') from None
    if not abs(reward) <= limits.REWARD:
        raise InputError(f'reward must be finite and within {limits.REWARD:g}, not {quoted(text)}')
    return reward
