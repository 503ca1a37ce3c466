import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from clrl_ros import limits
from clrl_ros.errors import InputError
from clrl_ros.yaml_file import read_yaml

CLEAN = 'name: café\nrate: 0.001\nlist:\n  - {a: 1}\n'
SCHEMA = {
    'type': 'object',
    'additionalProperties': False,
    'required': ['period'],
    'properties': {
        'period': {'type': 'number', 'exclusiveMinimum': 0},
        'latch': {'type': 'boolean'},
        'modes': {'type': 'array', 'items': {'enum': ['north', 'south']}},
    },
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, schema=None):
        path = tmp_path / 'robot.yaml'
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_yaml(path, schema)

    return write_and_read


@pytest.mark.parametrize(
    'saved',
    [
        CLEAN.replace('\n', '\r\n'),
        CLEAN.encode('utf-8-sig'),
        CLEAN.encode('utf-16'),
        CLEAN.replace('0.001', '1e-3'),
        CLEAN.replace(': ', ':\t'),
        f'---\n{CLEAN}---\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, saved):
    assert read(saved).data == {'name': 'café', 'rate': 0.001, 'list': [{'a': 1}]}


def test_names_that_yaml_1_1_reads_as_truth_values_stay_names(read):
    assert read('on: [n, y, off, yes]\n1: 1:30\ntrue: 010').data == {
        'on': ['n', 'y', 'off', 'yes'],
        '1': '1:30',
        'true': 10,
    }


@pytest.mark.parametrize(('word', 'value'), [('yes', True), ('On', True), ('n', False)])
def test_those_words_are_truth_values_where_the_schema_wants_one(read, word, value):
    assert read(f'period: 1\nlatch: {word}', SCHEMA).data['latch'] is value


def test_anchors_merge_and_own_keys_win(read):
    assert read('a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}').data['b'] == {'x': 1, 'y': 3}


@pytest.mark.parametrize(
    ('content', 'message'),
    [
        ('period: 1\nperiod: 2', "line 2, period: duplicate key 'period' (see line 1)"),
        ('perod: 1', "line 1, perod: unknown key 'perod'; expected one of: period, latch, modes"),
        ('period: 1\nmodes:\n- nort', "line 3, modes[0]: unknown value 'nort'; expected one of: n"),
        ('latch: no', "missing key 'period'"),
        ('period: 0,2', "period: expected a number, got '0,2'"),
        ('period: 0', 'line 1, period: 0 is less than or equal to'),
        ('modes:\n\t- north', 'line 2: indented with a tab'),
        ('period: 1\n# é'.encode('latin-1'), 'line 2'),
        ('period: [1\nlatch: no', 'from line 1'),
        ('period: !!python/name:os.getcwd', 'tags such as'),
        ('period: &a [*a]', "unknown anchor 'a'"),
        ('period:\xa01\nlatch: no', 'no-break space'),
        ('# nothing', 'is empty'),
        ('a: 1\n---\nb: 2', 'several documents'),
        pytest.param('[' * 100, 'nested past the limit', id='deep'),
        pytest.param('#' * (limits.YAML_BYTES + 1), 'larger than the limit', id='long'),
    ],
)
def test_a_mistake_is_refused_with_its_place_and_cause(read, content, message):
    with pytest.raises(InputError, match='robot.yaml') as raised:
        read(content, SCHEMA)
    assert message in str(raised.value)


def test_aliases_count_at_their_expanded_size(read):
    levels = [f'a{i + 1}: &a{i + 1} [{", ".join([f"*a{i}"] * 9)}]' for i in range(12)]
    with pytest.raises(InputError, match='limit of .* values'):
        read('\n'.join(['a0: &a0 1', *levels]))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match='absent.yaml: No such file'):
        read_yaml(tmp_path / 'absent.yaml')


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.recursive(
        st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text('abnoy é:#-'),
        lambda inner: st.lists(inner) | st.dictionaries(st.text('abnoy .='), inner),
        max_leaves=10,
    )
)
def test_what_pyyaml_writes_is_read_back(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / 'round_trip.yaml'
    path.write_text(yaml.safe_dump(data))
    assert read_yaml(path).data == data
