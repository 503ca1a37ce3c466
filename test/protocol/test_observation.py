import json
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clrl_ros import Schema, limits
from clrl_ros.errors import InputError
from clrl_ros.protocol.observation import (
    Observation,
    answer_values,
    observation_values,
    parse_answer,
    parse_observation,
    parse_schema,
    schema_text,
)
from clrl_ros.protocol.transition import Outcome

SCHEMA = Schema(['stage=1', 'stage=2', 'pare-chocs.touché'], ['left', 'right'], ['stage'])
GOOD = {'run': 'a', 'step': '3', 'active': 'stage=1', 'applied': 'left', 'reward': '1e-3'}


def message(*pairs, **values):
    items = [SimpleNamespace(key=k, value=v) for k, v in [*values.items(), *pairs] if v is not None]
    return SimpleNamespace(status=[SimpleNamespace(values=items)])


def bits(size):
    return st.lists(st.booleans(), min_size=size, max_size=size).map(np.array)


@given(
    st.integers(0, 2**63),
    bits(3),
    st.integers(0, 1),
    st.floats(-limits.REWARD, limits.REWARD),
    st.sampled_from([(False, False), (True, False), (False, True)]),
    st.none() | bits(2),
)
def test_an_observation_survives_the_wire_exactly(step, features, applied, reward, end, legal):
    sent = Observation('run 1', step, Outcome(features, reward, *end, legal), applied)
    received = parse_observation(message(**observation_values(sent, SCHEMA)), SCHEMA)
    np.testing.assert_equal(tuple(received), tuple(sent))


def test_a_result_goes_with_a_terminated_episode():
    sent = Observation('a', 1, Outcome(np.zeros(3, bool), 1.0, True, result='failure'), 0)
    received = parse_observation(message(**observation_values(sent, SCHEMA)), SCHEMA)
    assert received.outcome.result == 'failure'
    for values, cause in [
        ({'end': 'truncated'}, 'goes with'),
        ({'result': 'won'}, 'success, failure'),
    ]:
        with pytest.raises(InputError, match=cause):
            parse_observation(message(**GOOD, **{'result': 'success', **values}), SCHEMA)


def test_a_start_has_neither_applied_nor_reward():
    start = Observation('a', 0, Outcome(SCHEMA.encode(['stage=2'])))
    assert observation_values(start, SCHEMA) == {'run': 'a', 'step': '0', 'active': 'stage=2'}


@pytest.mark.parametrize(
    ('change', 'cause'),
    [
        ({'run': None}, 'run is missing'),
        ({'active': None}, 'active is missing'),
        ({'reward': None}, 'reward is missing'),
        ({'step': '1.5'}, "step must be an integer, not '1.5'"),
        ({'active': 'stage=1 stage=9'}, "unknown feature 'stage=9'; expected one of: stage=1"),
        ({'applied': 'up'}, "unknown action 'up'; expected one of: left, right"),
        ({'legal': 'left up'}, "unknown action 'up'"),
        ({'reward': 'nan'}, "reward must be finite .* not 'nan'"),
        ({'reward': '-inf'}, "reward must be finite .* not '-inf'"),
        ({'reward': '1e200'}, 'within 1e.15'),
        ({'reward': '1,5'}, "reward must be a number, not '1,5'"),
        ({'end': 'done'}, "unknown end 'done'; expected one of: terminated, truncated"),
        ({'legl': 'left'}, "unknown key 'legl'"),
    ],
)
def test_a_bad_observation_is_refused_by_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        parse_observation(message(**GOOD | change), SCHEMA)


def test_a_repeated_key_is_refused():
    with pytest.raises(InputError, match="'reward' is repeated"):
        parse_observation(message(('reward', '2'), **GOOD), SCHEMA)


@pytest.mark.parametrize('count', [0, 2])
def test_a_message_holds_one_status(count):
    with pytest.raises(InputError, match=f'one status, not {count}'):
        parse_observation(SimpleNamespace(status=message(**GOOD).status * count), SCHEMA)


def test_only_the_answer_to_this_observation_counts():
    asked = parse_observation(message(**GOOD), SCHEMA)
    others = [asked._replace(step=2), asked._replace(run='b')]
    answers = [message(**answer_values(seen, 1, SCHEMA)) for seen in [asked, *others]]
    assert [parse_answer(answer, asked, SCHEMA) for answer in answers] == [1, None, None]


def test_an_illegal_answer_is_refused():
    asked = parse_observation(message(**GOOD, legal='left'), SCHEMA)
    with pytest.raises(InputError, match="'right' is not legal"):
        parse_answer(message(**answer_values(asked, 1, SCHEMA)), asked, SCHEMA)


@pytest.mark.parametrize('period', [None, 0.2, 1])
def test_a_schema_survives_the_wire(period):
    assert parse_schema(schema_text(SCHEMA, period)) == (SCHEMA, period)


@pytest.mark.parametrize(
    ('text', 'cause'),
    [
        ('{', 'not valid JSON'),
        ('[]', 'expected a JSON object'),
        ('{"features": ["a"]}', 'actions is missing'),
        ('{"features": ["a"], "actions": ["b"], "rate": 1}', "unknown key 'rate'"),
        ('{"features": ["a"], "actions": ["b"], "period": 0}', 'period must be from'),
        ('{"features": ["a"], "actions": ["b"], "period": NaN}', 'period must be from'),
        ('{"features": ["a b"], "actions": ["b"]}', 'no whitespace'),
    ],
)
def test_a_bad_schema_is_refused_by_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_schema(text)


WORDS = st.text(max_size=8) | st.sampled_from([*GOOD.values(), *SCHEMA.features, 'terminated'])


@given(
    st.dictionaries(st.sampled_from([*GOOD, 'end', 'legal', 'x']), st.none() | WORDS, max_size=3)
)
def test_fuzzed_observations_parse_or_are_refused(change):
    with suppress(InputError):
        observation = parse_observation(message(**GOOD | change), SCHEMA)
        assert observation.outcome.features.shape == (3,) and np.isfinite(
            observation.outcome.reward
        )


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from([*SCHEMA.as_dict(), 'period']), JSON, max_size=2))
def test_fuzzed_schemas_parse_or_are_refused(change):
    with suppress(InputError):
        parsed = parse_schema(json.dumps(SCHEMA.as_dict() | change))
        assert parse_schema(schema_text(*parsed)) == parsed


MEASURED = Schema([], ['go'], readings=['goal.range', 'tilt'])


@given(st.floats(), st.floats())
def test_readings_survive_the_wire_exactly(first, second):
    sent = Observation('a', 0, Outcome(np.array([first, second])))
    received = parse_observation(message(**observation_values(sent, MEASURED)), MEASURED)
    np.testing.assert_equal(received.outcome.features, sent.outcome.features)
    assert parse_schema(schema_text(MEASURED, None))[0] == MEASURED


@pytest.mark.parametrize(
    ('readings', 'cause'),
    [
        ('tilt=1', 'missing readings: goal.range'),
        ('tilt=1 tilt=2', 'repeated'),
        ('goal.range=1 tilt=1,5', 'name=number'),
        ('goal.range=1 tilt=1 roll=0', "unknown reading 'roll'"),
    ],
)
def test_bad_readings_are_refused(readings, cause):
    with pytest.raises(InputError, match=cause):
        parse_observation(message(run='a', step='0', active='', readings=readings), MEASURED)
