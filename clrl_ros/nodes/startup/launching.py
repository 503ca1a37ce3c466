"""What the launch files share. It needs `launch` and `launch_ros`."""

import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from clrl_ros.errors import InputError, unknown
from clrl_ros.nodes.startup.environment import (
    DISCOVERY_RANGE,
    REFUSED,
    parameter_rules,
    simulation_range,
)
from clrl_ros.nodes.startup.parameter_file import (
    Section,
    is_meant_for,
    read_sections,
    refuse_unmatched,
)
from clrl_ros.nodes.startup.parameter_names import parameter_names
from clrl_ros.nodes.startup.settings import LearnerNodeSettings
from clrl_ros.runs.run_folder import new_run_path
from clrl_ros.settings import Declaration
from clrl_ros.yaml_file import TRUTH_WORDS, parse_scalar

ARGUMENT_OF = {'autostart': 'clrl_autostart'}
"""Parameters whose argument has another name. Nav2 declares `autostart`, as true."""

_RESPAWN_DELAY = 0.5
_LEARNER = {name: d for name, d in LearnerNodeSettings.declarations().items() if name != 'task'}


class System:
    """Makes the nodes of one launch. An argument left empty is left to the parameter file."""

    def __init__(
        self,
        context: LaunchContext,
        declarations: Mapping[str, Declaration],
        executables: Sequence[str],
        simulation: bool,
    ) -> None:
        given = context.launch_configurations
        self.arguments = {name: given[ARGUMENT_OF.get(name, name)] for name in declarations}
        self._declarations = declarations
        self._environment = {DISCOVERY_RANGE: simulation_range()} if simulation else {}
        namespace = self.arguments['namespace']
        if not namespace.startswith('/'):
            namespace = f'{given.get("ros_namespace") or ""}/{namespace}'
        self._names = {name: f'{namespace.rstrip("/")}/{name}' for name in executables}
        is_included = _is_included(context)
        _refuse_unknown_arguments(given, [ARGUMENT_OF.get(n, n) for n in declarations], is_included)
        self._sections = self._read_sections(is_included)
        # Another file's `SetParameter` must not start the robot either.
        given['global_params'] = [
            item
            for item in given.get('global_params', [])
            if not (isinstance(item, tuple) and item[0] in ARGUMENT_OF)
        ]

    def parameter(self, executable: str, name: str) -> Any:
        """A node's parameter by the arguments, or else by the file; None if neither gives it."""
        sections = (s for s in reversed(self._sections) if s.matches(self._names[executable]))
        from_file = next((s.values[name] for s in sections if name in s.values), None)
        return self._value(name) if self.arguments[name] else from_file

    def node(
        self,
        executable: str,
        *names: str,
        defaults: Mapping[str, Any] | None = None,
        respawn: bool = True,
        last: bool = False,
    ) -> Node:
        """A node whose parameters are `defaults`, then the file's, then the arguments in `names`.

        The launch ends if the node refuses its input, or if it is the `last` and ends cleanly.
        """

        def on_exit(event: Any, context: LaunchContext) -> Shutdown | None:
            ends = event.returncode == REFUSED or (last and event.returncode == 0)
            return Shutdown(reason=f'{executable} ended') if ends else None

        given = {name: self._value(name) for name in names if self.arguments[name]}
        return Node(
            package='clrl_ros',
            executable=executable,
            name=executable,
            namespace=self.arguments['namespace'],
            arguments=['--ros-args', *parameter_rules(defaults or {})],
            parameters=[self._file] * bool(self._sections) + [given] * bool(given),
            additional_env=self._environment,
            respawn=respawn,
            respawn_delay=_RESPAWN_DELAY,
            on_exit=on_exit,
            output='screen',
        )

    def learner(self, task: str) -> Node:
        """The learner. Its run folder is chosen here, so that it resumes when it is restarted."""
        folder = new_run_path(f'{self.arguments["namespace"]}-{task}')
        defaults = {'task': task, 'run_folder': str(folder)}
        last = bool(self.arguments['steps'] and self._value('steps'))
        return self.node('learner', *_LEARNER, defaults=defaults, last=last)

    def bridge_defaults(self) -> dict[str, Any]:
        """A frozen learner takes no advice, so its bridge does not wait for a baseline."""
        return {'use_baseline': False} if self.parameter('learner', 'learning') is False else {}

    def _value(self, name: str) -> Any:
        text, declaration = self.arguments[name], self._declarations[name]
        if isinstance(declaration.default, bool):
            return declaration.check(name, TRUTH_WORDS.get(text.lower(), parse_scalar(text)))
        is_text = isinstance(declaration.default, str)
        return declaration.check(name, text if is_text else parse_scalar(text))

    @property
    def _file(self) -> Path:
        return Path(self.arguments['params_file']).expanduser()

    def _read_sections(self, is_included: bool) -> list[Section]:
        """Within a larger launch, `params_file` may also be, or only be, for that one's nodes."""
        if not self.arguments['params_file']:
            return []
        if not self._file.is_file():  # launch_ros would only warn, and run with other settings.
            raise InputError(f'params_file {self._file} does not exist')
        sections = ours = read_sections(self._file)
        nodes = list(self._names.values())
        if is_included:
            names = parameter_names()
            ours = [section for section in sections if is_meant_for(section, nodes, names)]
        refuse_unmatched(ours, nodes)
        return sections if ours else []


def _is_included(context: LaunchContext) -> bool:
    """Whether our file is part of a larger launch, and not the one given to `ros2 launch`."""
    ours = Path(context.get_locals_as_dict().get('current_launch_file_path', ''))
    by_name = ('clrl_ros', ours.name) in pairwise(sys.argv)
    return not (by_name or any(os.path.abspath(word) == str(ours) for word in sys.argv))


def _refuse_unknown_arguments(given: Collection[str], ours: list[str], is_included: bool) -> None:
    """`launch` would ignore `learnig:=false`. In a larger launch, only such a near miss is ours."""
    for name in given:
        if name in (*ours, *ARGUMENT_OF) or name.startswith('launch-'):
            continue
        if not is_included or get_close_matches(name, ['learning'], cutoff=0.85):
            raise unknown('launch argument', name, ours)


def describe(
    make_nodes: Callable[[System], Sequence[Any]],
    executables: Sequence[str],
    arguments: Mapping[str, Declaration],
    simulation: bool,
) -> LaunchDescription:
    """Describe a launch of the learner and these other nodes, with these arguments besides its."""
    declarations = {
        **_LEARNER,
        'namespace': Declaration('', 'The namespace of every node and topic.'),
        'params_file': Declaration(
            '', 'A ROS parameter file for the nodes; arguments override it.'
        ),
        **arguments,
    }

    def start(context: LaunchContext) -> list[Any]:
        return list(
            make_nodes(System(context, declarations, ['learner', *executables], simulation))
        )

    declared = [
        DeclareLaunchArgument(
            ARGUMENT_OF.get(name, name), default_value='', description=_described(declaration)
        )
        for name, declaration in declarations.items()
    ]
    # The group's scope keeps our empty defaults from the launch files that come after this one.
    return LaunchDescription([GroupAction([*declared, OpaqueFunction(function=start)])])


def _described(declaration: Declaration) -> str:
    default = '' if declaration.default == '' else f' If empty: {declaration.default}.'
    return declaration.description + default
