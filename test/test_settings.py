"""Checking a value against its declaration."""

import numpy as np
import pytest

from clrl_ros.errors import InputError
from clrl_ros.settings import Declaration


@pytest.mark.parametrize(('default', 'value'), [(0.5, 1), (3, 1e0), (3, np.int64(1))])
def test_a_number_takes_the_type_of_its_setting(default, value):
    checked = Declaration(default, '', 0, 9).check('x', value)
    assert checked == 1
    assert type(checked) is type(default)


@pytest.mark.parametrize('value', [1.5, True, '1', None, float('nan'), float('inf'), 10**400, -1])
def test_anything_else_is_refused_by_name(value):
    with pytest.raises(InputError, match='^count must be'):
        Declaration(3, '', 0).check('count', value)
