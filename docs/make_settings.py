"""Write settings.md from the declarations: python docs/make_settings.py"""

from itertools import groupby
from pathlib import Path

from clrl_ros.cli.options import allowed
from clrl_ros.experiments.tasks import TASKS, world_type
from clrl_ros.learning.algorithms import ALGORITHMS, learner_type
from clrl_ros.nodes.simulation.system import SIMULATORS
from clrl_ros.nodes.startup.settings import (
    BridgeSettings,
    LearnerNodeSettings,
    StartSettings,
    WatchdogSettings,
    WorldNodeSettings,
)

PAGE = Path(__file__).with_name('settings.md')
INTRODUCTION = """\
# Settings

A setting has one name everywhere: a keyword in Python (`gamma=0.8`), a flag of `clrl`
(`--gamma 0.8`, with `-` for `_`), a ROS parameter (`-p gamma:=0.8`), and a key in task and sweep
files. Ranges include both ends. `python docs/make_settings.py` writes this page from the
declarations in the code.
"""


def section(title, *kinds):
    lines = [f'## {title}', '', '| Setting | Default | Values | Meaning |', '|---|---|---|---|']
    for name, declared in {n: d for kind in kinds for n, d in kind.declarations().items()}.items():
        default = str(declared.default)
        default = default.lower() if isinstance(declared.default, bool) else default or "''"
        lines.append(f'| `{name}` | `{default}` | {allowed(declared)} | {declared.description} |')
    return '\n'.join([*lines, ''])


def page():
    sections = [section(f'Algorithm `{n}`', learner_type(n).settings_type) for n in ALGORITHMS]
    for kind, names in groupby(TASKS, lambda name: world_type(name).settings_type):
        sections.append(section('Task ' + ', '.join(f'`{name}`' for name in names), kind))
    sections.append(section('Node `learner`', LearnerNodeSettings))
    sections.append(section('Node `grid_world`', WorldNodeSettings))
    sections.append(section('Node `robot_bridge`', BridgeSettings, StartSettings))
    sections.append(section('Node `robot_watchdog`', WatchdogSettings))
    sections += [section(f'Node `{name}`', kind) for name, kind in SIMULATORS.items()]
    return '\n'.join([INTRODUCTION, *sections])


if __name__ == '__main__':
    PAGE.write_text(page(), 'utf-8')
