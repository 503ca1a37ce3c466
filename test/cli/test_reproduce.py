import csv
from pathlib import Path

import pytest

from clrl_ros.cli import reproduce
from clrl_ros.experiments.reproduction import plan
from clrl_ros.experiments.reproduction.focus import Focused
from clrl_ros.experiments.tasks import make_world


@pytest.mark.learning
def test_every_figure_and_table_is_written_with_the_papers_values(clrl, monkeypatch):
    monkeypatch.setattr(reproduce, 'QUICK', plan.Scale(seeds=1, share=0.0005, test_episodes=1))
    clrl('reproduce --quick --jobs 1 -o out')
    figures = [f'agostini_figure{n}' for n in range(2, 6)] + ['luo_figure2', 'luo_figure3']
    assert sorted(path.stem for path in Path('out').glob('*.png')) == figures
    table = {
        row[0]: row for row in csv.reader(Path('out/agostini_table1.csv').read_text().splitlines())
    }
    assert table['Q-learning'][2] == '85 / 15 / 0'
    assert table['best response'][3] == '100 / 0 / 0'
    assert Path('out/index.html').read_text().count('<svg') == 6


def test_after_discovery_only_the_chosen_group_is_sensed():
    world = Focused(make_world('chase'), {'stage=1': 'ball2'})
    active = world.schema.active(world.reset().features)
    assert [name.partition('=')[0] for name in active] == ['stage', 'ball2.dx', 'ball2.dy']
