"""What the launch files share. This is the only module that needs `launch` and `launch_ros`."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from clrl_ros.errors import InputError
from clrl_ros.nodes.startup.environment import DISCOVERY_RANGE, REFUSED, simulation_range
from clrl_ros.nodes.startup.settings import LearnerNodeSettings
from clrl_ros.runs.run_folder import new_run_path
from clrl_ros.settings import Declaration
from clrl_ros.yaml_file import TRUTH_WORDS, parse_scalar

_RESPAWN_DELAY = 0.5
_LEARNER = {name: d for name, d in LearnerNodeSettings.declarations().items() if name != 'task'}


class System:
    """Makes the nodes of one launch. An argument left empty is left to the parameter file."""

    def __init__(
        self, context: LaunchContext, declarations: Mapping[str, Declaration], simulation: bool
    ) -> None:
        self.arguments: Mapping[str, str] = context.launch_configurations
        self._declarations = declarations
        self._environment = {DISCOVERY_RANGE: simulation_range()} if simulation else {}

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

        rules = [
            f'{name}:={json.dumps(value, ensure_ascii=False)}'
            for name, value in (defaults or {}).items()
        ]
        given = {name: self._value(name) for name in names if self.arguments[name]}
        return Node(
            package='clrl_ros',
            executable=executable,
            name=executable,
            namespace=self.arguments['namespace'],
            arguments=['--ros-args', *(word for rule in rules for word in ('-p', rule))],
            parameters=[*self._parameter_files(), *filter(None, [given])],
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

    def _value(self, name: str) -> Any:
        text, declaration = self.arguments[name], self._declarations[name]
        if isinstance(declaration.default, bool):
            return declaration.check(name, TRUTH_WORDS.get(text.lower(), parse_scalar(text)))
        is_text = isinstance(declaration.default, str)
        return declaration.check(name, text if is_text else parse_scalar(text))

    def _parameter_files(self) -> list[Path]:
        if not self.arguments['params_file']:
            return []
        path = Path(self.arguments['params_file']).expanduser()
        if not path.is_file():  # launch_ros would only warn, and run with other settings.
            raise InputError(f'params_file {path} does not exist')
        return [path]


def describe(
    make_nodes: Callable[[System], Sequence[Any]],
    arguments: Mapping[str, Declaration],
    simulation: bool,
) -> LaunchDescription:
    """Describe a launch of these nodes, with these arguments besides the learner's."""
    declarations = {
        **_LEARNER,
        'namespace': Declaration('', 'The namespace of every node and topic.'),
        'params_file': Declaration(
            '', 'A ROS parameter file for the nodes; arguments override it.'
        ),
        **arguments,
    }

    def start(context: LaunchContext) -> list[Any]:
        return list(make_nodes(System(context, declarations, simulation)))

    declared = [
        DeclareLaunchArgument(name, default_value='', description=_described(declaration))
        for name, declaration in declarations.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _described(declaration: Declaration) -> str:
    default = '' if declaration.default == '' else f' If empty: {declaration.default}.'
    return declaration.description + default
