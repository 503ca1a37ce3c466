import sys

import pytest

from clrl_ros.errors import InputError, import_extra


@pytest.mark.parametrize('is_in_venv', [True, False])
def test_the_advice_for_an_extra_works_with_the_python_at_hand(monkeypatch, tmp_path, is_in_venv):
    monkeypatch.setattr(sys, 'prefix', str(tmp_path))
    monkeypatch.setattr(sys, 'base_prefix', '/usr' if is_in_venv else str(tmp_path))
    with pytest.raises(InputError, match="pip install 'absent'") as error:
        import_extra('absent.module')
    assert ('venv --system-site-packages' in str(error.value)) != is_in_venv
