"""Input past a limit is refused by a process that has little memory and little time."""

import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from clrl_ros import Schema, limits

CAPPED = """
import resource, sys
from pathlib import Path
from types import SimpleNamespace as Message

from clrl_ros import Schema, load_learner
from clrl_ros.errors import InputError
from clrl_ros.protocol.observation import parse_observation, parse_schema

def observation(path):
    texts = dict(line.split(':', 1) for line in path.read_text().splitlines())
    values = [Message(key=key, value=text) for key, text in texts.items()]
    parse_observation(Message(status=[Message(values=values)]), Schema(['a'], ['b']))

readers = {'.json': lambda path: parse_schema(path.read_text()), '.txt': observation}
mapped = int(Path('/proc/self/statm').read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + (300 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
for path in map(Path, sys.argv[1:]):
    try:
        readers.get(path.suffix, load_learner)(path)
    except InputError as error:
        print(path.name, error)
"""


def schema(**fields):
    return json.dumps({'features': ['a'], 'actions': ['b'], **fields}).encode()


def names(count):
    return [f'n{index}' for index in range(count)]


def archive(shape, size=None):
    """An archive whose header array claims this shape, and whose entry claims this size."""
    array, content = io.BytesIO(), io.BytesIO()
    np.lib.format.write_array_header_1_0(
        array, {'descr': '|u1', 'fortran_order': False, 'shape': shape}
    )
    with zipfile.ZipFile(content, 'w', zipfile.ZIP_DEFLATED) as file:
        file.writestr('header.npy', array.getvalue())
        file.filelist[0].file_size = size or file.filelist[0].file_size
    return content.getvalue()


LONG = limits.MESSAGE_LENGTH
CASES = {
    'features.json': (lambda: schema(features=names(limits.FEATURES + 1)), 'limit of 20,000'),
    'actions.json': (lambda: schema(actions=names(limits.ACTIONS + 1)), 'limit of 4,096'),
    'name.json': (lambda: schema(features=['x' * (LONG // 2)]), 'limit of 256 characters'),
    'length.json': (lambda: b'[' + b'[],' * LONG, 'limit of 8,388,608'),
    'nested.json': (lambda: b'[' * LONG, 'not valid JSON'),
    'many_values.json': (lambda: schema(context=[[]] * (LONG // 5)), 'limit of 20,000'),
    'digits.json': (lambda: b'{"period": %s}' % (b'9' * (LONG // 2)), 'not valid JSON'),
    'length.txt': (lambda: b'run:r\nstep:0\nactive:' + b'a ' * LONG, 'limit of 8,388,608'),
    'words.txt': (lambda: b'run:r\nstep:0\nactive:' + b'ab ' * (LONG // 4), "feature 'ab'"),
    'run.txt': (lambda: b'step:0\nactive:\nrun:' + b'r' * (LONG // 2), 'limit of 256'),
    'step.txt': (lambda: b'run:r\nactive:\nstep:' + b'9' * (LONG // 2), 'must be an integer'),
    'size.npz': (lambda: archive((1,), limits.CHECKPOINT_BYTES + 1), 'limit of 1,073,741,824'),
    'shape.npz': (lambda: archive((1 << 50,)), 'damaged'),
}


@pytest.fixture(scope='module')
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp('limits')
    for name, (content, _) in CASES.items():
        (folder / name).write_bytes(content())
    command = [sys.executable, '-c', CAPPED, *CASES]
    lines = subprocess.check_output(command, cwd=folder, text=True).splitlines()
    return dict(line.split(' ', 1) for line in lines)


@pytest.mark.skipif(sys.platform != 'linux', reason='the memory cap needs Linux')
@pytest.mark.parametrize('name', CASES)
def test_it_is_refused_in_a_short_message(refusals, name):
    assert CASES[name][1] in refusals[name]
    assert len(refusals[name]) < 300


def test_a_schema_at_every_limit_fits_in_a_message():
    def longest(count):
        return [name.ljust(limits.NAME_LENGTH, '_') for name in names(count)]

    largest = Schema(longest(limits.FEATURES), longest(limits.ACTIONS))
    assert len(json.dumps(largest.as_dict())) < limits.MESSAGE_LENGTH
