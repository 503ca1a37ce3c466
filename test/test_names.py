"""A name means one thing across the package, and the released module paths stay."""

import ast
from collections import defaultdict
from pathlib import Path
from pkgutil import resolve_name

import pytest

import clrl_ros


def test_no_two_modules_define_a_public_type_of_the_same_name():
    homes = defaultdict(list)
    for path in Path(clrl_ros.__file__).parent.rglob('*.py'):
        for statement in ast.parse(path.read_bytes()).body:
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement]
            for target in targets:
                name = getattr(target, 'name', None) or getattr(target, 'id', '')
                if name[:1].isupper() and not name.isupper():
                    homes[name].append(path.name)
    assert len(homes) > 100
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


@pytest.mark.parametrize(
    'path',
    [
        'errors:InputError',
        'experiments.cells:run_cells',
        'experiments.examiner:Examiner',
        'experiments.spread:spread',
        'experiments.tasks:make_world',
        'experiments.training:interact',
        'experiments.trial:run_trial',
    ],
)
def test_a_documented_name_is_defined_where_the_docs_show_it(path):
    assert resolve_name(f'clrl_ros.{path}').__module__ == f'clrl_ros.{path.partition(":")[0]}'
