import runpy
from pathlib import Path

import pytest


def test_the_settings_page_matches_the_declarations():
    for extra in ('gymnasium', 'mujoco'):
        pytest.importorskip(extra)
    maker = runpy.run_path(str(Path(__file__).parents[1] / 'docs' / 'make_settings.py'))
    assert maker['PAGE'].read_text('utf-8') == maker['page'](), 'run: python docs/make_settings.py'
