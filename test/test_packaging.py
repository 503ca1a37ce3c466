from pathlib import Path
from xml.etree import ElementTree

import clrl_ros


def test_the_code_and_the_manifest_have_one_version():
    manifest = ElementTree.parse(Path(__file__).parents[1] / 'package.xml')
    assert manifest.findtext('version') == clrl_ros.__version__
