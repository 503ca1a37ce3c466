"""The layout against what PlotJuggler's loader reads."""

from xml.etree import ElementTree

from clrl_ros.experiments.tasks import make_world
from clrl_ros.share import config_file

LAYOUT = ElementTree.parse(config_file('plotjuggler.xml')).getroot()


def test_the_splitter_counts_and_sizes_its_plots():
    splitter = LAYOUT.find('tabbed_widget[@name="Main Window"]/Tab/Container/DockSplitter')
    plots = splitter.findall('DockArea/plot')
    assert len(plots) == int(splitter.get('count')) == len(splitter.get('sizes').split(';'))


def test_curves_are_named_by_topic_status_and_key():
    schema = make_world('chase').schema
    stages = [schema.features[bit] for bit in schema.context_bits]
    relevance = {f'/relevance/{stage}/{ball}' for stage in stages for ball in schema.sensor_groups}
    curves = {curve.get('name') for curve in LAYOUT.iter('curve')}
    assert curves == {'/observation/observation/reward', *relevance}
