"""Names, and the structure that they carry."""

import pytest

from clrl_ros import Schema
from clrl_ros.errors import InputError

SCHEMA = Schema(['stage=1', 'ball.dx=-1.5', 'ball.near', 'bumper'], ['north', 'south'], ['stage'])


def test_names_give_variables_groups_and_the_context():
    assert list(SCHEMA.variables) == ['stage', 'ball.dx', 'ball.near', 'bumper']
    groups = {name: bits.tolist() for name, bits in SCHEMA.sensor_groups.items()}
    assert groups == {'ball': [1, 2], 'bumper': [3]}
    assert SCHEMA.context_bits.tolist() == [0]


@pytest.mark.parametrize(
    ('features', 'context', 'cause'),
    [
        ([], [], 'at least one'),
        (['a b'], [], 'whitespace'),
        ([''], [], 'whitespace'),
        ([3], [], 'text'),
        ('abc', [], 'list of names'),
        (['a', 'a'], [], 'repeated in features: a'),
        (['a.x'], ['b'], "unknown group 'b' in context; expected one of: a"),
    ],
)
def test_a_bad_schema_is_refused(features, context, cause):
    with pytest.raises(InputError, match=cause):
        Schema(features, ['go'], context)


def test_a_difference_lists_names_and_ignores_order():
    assert not SCHEMA.difference(Schema(SCHEMA.features[::-1], SCHEMA.actions[::-1], ['stage']))
    other = Schema([*SCHEMA.features[:3], 'horn'], SCHEMA.actions, ['stage'])
    assert SCHEMA.difference(other) == 'lacks features bumper; adds features horn'
