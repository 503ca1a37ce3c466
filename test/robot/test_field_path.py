from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from robot_files import message

from clrl_ros.errors import InputError
from clrl_ros.robot.message_types import Field
from clrl_ros.robot.sensing.field_path import EACH, field_at, getter, parse_path

TYPES = {
    'a/msg/Leg': {'feet': Field('a/msg/Foot', True, 4, True), 'mode': Field('uint8')},
    'a/msg/Foot': {'force': Field('float32', True)},
}.get


def test_a_path_follows_names_and_indices():
    leg = message(feet=[message(force=[1, 2]), message(force=[3, 4])])
    assert getter(parse_path('feet[1].force[-1]'))(leg) == 4


@pytest.mark.parametrize(
    'text', ['', 'a.', 'a[b]', 'a[0][1]', '__class__', 'a.__dict__', 'a()', 'a+1', 'a.' * 200 + 'a']
)
def test_anything_but_a_path_is_refused(text):
    with pytest.raises(InputError, match='field path|limit'):
        parse_path(text)


@pytest.mark.parametrize(
    ('text', 'problem'),
    [
        ('foot', 'expected one of: feet, mode'),
        ('feet[4]', 'from 0 to 3'),
        ('feet.force', 'give an index'),
        ('mode[0]', 'not an array'),
        ('mode.real', 'has no field'),
    ],
)
def test_a_path_is_checked_against_its_type(text, problem):
    with pytest.raises(InputError, match=problem):
        field_at(parse_path(text), 'a/msg/Leg', TYPES)


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from([*'.[]-09_é \n', 'feet', 'force', 'mode', '[1]', '[*]', '*']), max_size=8
    )
)
def test_any_text_is_refused_or_can_be_followed(pieces):
    try:
        path = parse_path(''.join(pieces))
        field = field_at(path, 'a/msg/Leg', TYPES)
    except InputError:
        return
    with suppress(IndexError):
        value = getter(path)(message(feet=[message(force=[1.0, 2.0])] * 4, mode=1))
        assert isinstance(value, list) == (field.is_array or EACH in path)


@settings(max_examples=100)
@given(st.lists(st.lists(st.integers(), max_size=3), max_size=3), st.integers(-3, 3))
def test_every_item_is_reached_in_order_and_an_index_may_be_past_the_end(forces, index):
    leg = message(feet=[message(force=force) for force in forces])
    assert getter(parse_path('feet[*].force[*]'))(leg) == sum(forces, [])
    get = getter(parse_path(f'feet[*].force[{index}]'))
    if all(-len(force) <= index < len(force) for force in forces):
        assert get(leg) == [force[index] for force in forces]
    else:
        with pytest.raises(IndexError):
            get(leg)
