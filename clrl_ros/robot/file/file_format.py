"""The keys of the robot file, as a JSON Schema."""

from typing import Any

from clrl_ros.robot.sensing.measures import ANGLES

Json = dict[str, Any]

TEXT: Json = {'type': 'string'}
NUMBER: Json = {'type': 'number'}
FLAG: Json = {'type': 'boolean'}
TESTS = ('above', 'below', 'between', 'equals', 'bins')


def _mapping(*required: str, **keys: Json) -> Json:
    return {
        'type': 'object',
        'properties': keys,
        'required': list(required),
        'additionalProperties': False,
    }


def _list(item: Json, **rules: int) -> Json:
    return {'type': 'array', 'items': item, **rules}


def _one_or_list(item: Json) -> Json:
    kinds = item['type'] if isinstance(item['type'], list) else [item['type']]
    return {**item, 'type': [*kinds, 'array'], 'items': item}


def _named(item: Json) -> Json:
    return {'type': 'object', 'additionalProperties': item}


def _range(low: float, high: float) -> Json:
    return {**NUMBER, 'minimum': low, 'maximum': high}


_NAME: Json = {'type': ['string', 'integer']}
_PAIR = _list(NUMBER, minItems=2, maxItems=2)
_TIMEOUT = _range(0.01, 3600)
_MEASURE = {
    'topic': TEXT,
    'type': TEXT,
    'field': TEXT,
    'sector': _PAIR,
    'joint': _NAME,
    'angle': {'enum': list(ANGLES)},
}
_FEATURE = _mapping(
    'topic',
    **_MEASURE,
    above=NUMBER,
    below=NUMBER,
    between=_PAIR,
    equals=_one_or_list({'type': ['number', 'string', 'boolean']}),
    bins=_list(NUMBER, minItems=1),
    labels=_list({'type': ['string', 'number']}),
    hysteresis={**NUMBER, 'minimum': 0},
    hidden=FLAG,
)
_COMMAND = {'topic': TEXT, 'type': TEXT, 'message': {'type': 'object'}, 'repeat': FLAG}
_COMMANDS = _one_or_list(_mapping('topic', 'message', **_COMMAND))
_REWARD = _mapping(
    feature=_NAME,
    action=_one_or_list(_NAME),
    value=NUMBER,
    **_MEASURE,
    use={'enum': ['value', 'change', 'sum']},
    scale=NUMBER,
)
_RESET = {
    **_mapping('service', 'type', service=TEXT, type=TEXT, request={'type': 'object'}),
    'type': ['object', 'string'],
}

FILE_FORMAT = _mapping(
    'features',
    period=_range(0.001, 3600),
    timeout=_TIMEOUT,
    command_rate=_range(0.1, 1000),
    emergency_stop=TEXT,
    frame={**TEXT, 'minLength': 1},
    context=_one_or_list(_NAME),
    sensors=_named(
        _mapping(
            type=TEXT,
            timeout=_TIMEOUT,
            wait=FLAG,
            latched=FLAG,
            stamp=FLAG,
            zero_is_clear=FLAG,
            nan_is_clear=FLAG,
        )
    ),
    features=_named(_FEATURE),
    actions=_named(_COMMANDS),
    stop=_one_or_list(_mapping('topic', **_COMMAND, hold=TEXT)),
    needs_no_stop=_one_or_list(TEXT),
    guards=_list(_mapping('feature', 'forbid', feature=_NAME, forbid=_one_or_list(_NAME))),
    reward=_list(_REWARD),
    episode=_mapping(
        end=_one_or_list(_NAME), steps={'type': 'integer', 'minimum': 1}, reset=_RESET
    ),
)
