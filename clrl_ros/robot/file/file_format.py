"""The keys of the robot file, as a JSON Schema."""

from clrl_ros.robot.file.json_schema import (
    FLAG,
    NAME,
    NUMBER,
    PAIR,
    TEXT,
    list_of,
    mapping,
    named,
    one_or_list,
    text_or,
    within,
)
from clrl_ros.robot.measures import MEASURE_KEYS

TESTS = ('above', 'below', 'between', 'equals', 'bins')

_TIMEOUT = within(0.01, 3600)
_MEASURE = {'topic': TEXT, 'type': TEXT, **MEASURE_KEYS}
_FEATURE = mapping(
    'topic',
    **_MEASURE,
    above=NUMBER,
    below=NUMBER,
    between=PAIR,
    equals=one_or_list({'type': ['number', 'string', 'boolean']}),
    bins=list_of(NUMBER, minItems=1),
    labels=list_of({'type': ['string', 'number']}),
    hysteresis={**NUMBER, 'minimum': 0},
    hidden=FLAG,
)
_COMMAND = {'topic': TEXT, 'type': TEXT, 'message': {'type': 'object'}, 'repeat': FLAG}
_COMMANDS = one_or_list(mapping('topic', 'message', **_COMMAND))
_REWARD = mapping(
    feature=NAME,
    action=one_or_list(NAME),
    action_changed={'type': ['boolean', 'string']},
    value=NUMBER,
    **_MEASURE,
    use={'enum': ['value', 'change', 'sum']},
    scale=NUMBER,
)
_TEACHER = {'topic': TEXT, 'type': TEXT, 'for': TEXT, 'timeout': _TIMEOUT}
_SERVICE = mapping('service', 'type', service=TEXT, type=TEXT, request={'type': 'object'})

FILE_FORMAT = mapping(
    'features',
    period=within(0.001, 3600),
    timeout=_TIMEOUT,
    command_rate=within(0.1, 1000),
    emergency_stop=TEXT,
    frame={**TEXT, 'minLength': 1},
    odometry=TEXT,
    step=_SERVICE,
    context=one_or_list(NAME),
    sensors=named(
        mapping(
            type=TEXT,
            timeout=_TIMEOUT,
            wait=FLAG,
            latched=FLAG,
            stamp=FLAG,
            zero_is_clear=FLAG,
            nan_is_clear=FLAG,
        )
    ),
    features=named(_FEATURE),
    actions=named(_COMMANDS),
    stop=one_or_list(mapping('topic', **_COMMAND, hold=TEXT)),
    needs_no_stop=one_or_list(TEXT),
    guards=list_of(mapping('feature', 'forbid', feature=NAME, forbid=one_or_list(NAME))),
    teleop=mapping('topic', **_TEACHER, release=within(0, 3600)),
    baseline=mapping('topic', **_TEACHER),
    reward=list_of(_REWARD),
    episode=mapping(
        end=one_or_list(NAME),
        success=one_or_list(NAME),
        failure=one_or_list(NAME),
        steps={'type': 'integer', 'minimum': 1},
        reset=text_or(_SERVICE),
        reset_after_success=text_or(_SERVICE),
        reset_after_failure=text_or(_SERVICE),
    ),
)
