"""The sections of a ROS parameter file, and the nodes that each is for."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from clrl_ros.errors import InputError, listed
from clrl_ros.yaml_file import Key, YamlFile, read_yaml

_PARAMETERS = 'ros__parameters'
# Other packages use these names too, so they do not show that a node's section is for ours.
_COMMON = {'alpha', 'gamma', 'noise', 'rate', 'robot', 'seed', 'speed', 'steps'}
_WILDCARDS = {'*': r'/\w+', '**': r'(/\w+)*'}


class Section(NamedTuple):
    """`pattern` is a node's full name, in which `*` is any one part and `**` any number."""

    pattern: str
    values: dict[str, Any]
    where: str

    @property
    def is_shared(self) -> bool:
        """Whether it is for nodes of any name."""
        return self.pattern.endswith('*')

    def matches(self, node: str) -> bool:
        """Whether it is for the node of this full name."""
        parts = (_WILDCARDS.get(p, f'/{re.escape(p)}') for p in self.pattern.split('/') if p)
        return bool(re.fullmatch(''.join(parts), node))


def parameter_files(arguments: Sequence[str]) -> list[str]:
    """The parameter files on a command line."""
    return [path for flag, path in pairwise(arguments) if flag == '--params-file']


def read_sections(path: str | Path) -> list[Section]:
    """A file's sections. A namespace may be written as nested keys."""
    file = read_yaml(path, {'type': 'object'})
    return list(_sections(file, (), file.data))


def _sections(file: YamlFile, key: Key, data: Any) -> Iterator[Section]:
    if not isinstance(data, dict):
        raise file.error(key, f'expected a node, with {_PARAMETERS} and then its parameters')
    for name, value in data.items():
        if name == _PARAMETERS:
            pattern = ''.join(f'/{str(part).strip("/")}' for part in key)
            yield Section(pattern, value if isinstance(value, dict) else {}, file.where(key))
        else:
            yield from _sections(file, (*key, name), value)


def is_meant_for(section: Section, nodes: Collection[str], parameters: Collection[str]) -> bool:
    """Whether a section names one of these nodes or parameters, or nearly does."""
    names = [node.rpartition('/')[2] for node in nodes]
    telling = {*parameters} - {'autostart'} - (set() if section.is_shared else _COMMON)
    return bool(
        get_close_matches(section.pattern.rpartition('/')[2], names, cutoff=0.8)
        or any(get_close_matches(name, telling, cutoff=0.85) for name in section.values)
        or (section.is_shared and section.values.keys() == {'use_sim_time'})
    )


def refuse_unmatched(sections: Sequence[Section], nodes: Collection[str]) -> None:
    """Refuse a section that is for none of the nodes of these full names."""
    for section in sections:
        if not any(map(section.matches, nodes)):
            raise InputError(
                f'{section.where}: this section matches no node; the nodes are {listed(nodes)}, '
                'and /**/NAME matches in any namespace'
            )
