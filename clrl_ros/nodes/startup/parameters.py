"""ROS parameters made from the declarations of a `Settings` class."""

import sys
from collections.abc import Collection, Mapping
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from clrl_ros.errors import InputError, listed, unknown
from clrl_ros.settings import Declaration, S, Settings

_INT64 = 2**63 - 1


def overrides(**values: Any) -> list[Parameter]:
    """The `parameter_overrides` of a node that is made in code."""
    return [Parameter(name, value=value) for name, value in values.items()]


def read_settings(node: Node, kind: type[S], defaults: Mapping[str, Any] | None = None) -> S:
    """Check the values given to a node. rclpy's own check would refuse `1` for `1.0`."""
    values = dict(defaults or {})
    for name, declaration in kind.declarations().items():
        if name in _given(node):
            value = values[name] = _given(node)[name].value
            if isinstance(declaration.default, str) and isinstance(value, int | float):
                raise InputError(f'parameter {name} was read as {value}; put its text in quotes')
    return kind.build(values)


def declare(node: Node, settings: Settings, writable: Collection[str] = ()) -> None:
    """Declare each setting as a parameter with its value, read-only unless `writable`."""
    for name, declaration in settings.declarations().items():
        descriptor = _descriptor(declaration, read_only=name not in writable)
        node.declare_parameter(name, getattr(settings, name), descriptor, ignore_override=True)


def declare_settings(node: Node, kind: type[S], writable: Collection[str] = ()) -> S:
    """Read the settings, declare them, and return them."""
    settings = read_settings(node, kind)
    declare(node, settings, writable)
    return settings


def refuse_unknown_parameters(node: Node) -> None:
    """Refuse what the node has not declared, unless a `/**` section holds it for another node."""
    declared = sorted(node.get_parameters_by_prefix(''))
    for name in _given(node):
        if name not in declared and not _is_for_another(node, name):
            raise unknown('parameter', name, declared, f'the settings of {node.get_name()}')


def _is_for_another(node: Node, name: str) -> bool:
    from clrl_ros.nodes.startup.parameter_file import parameter_files, read_sections
    from clrl_ros.nodes.startup.parameter_names import parameter_names  # Imports every task.

    sections = [
        section
        for path in parameter_files(sys.argv)
        for section in read_sections(path)
        if name in section.values and section.matches(node.get_fully_qualified_name())
    ]
    return bool(sections) and all(s.is_shared for s in sections) and name in parameter_names()


def _given(node: Node) -> dict[str, Parameter]:
    """From the command line, files and code; rclpy has no public way to see them undeclared."""
    return node._parameter_overrides


def _descriptor(declaration: Declaration, read_only: bool) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=declaration.description, read_only=read_only)
    kind, low, high = type(declaration.default), declaration.low, declaration.high
    if declaration.choices:
        descriptor.additional_constraints = f'one of: {listed(declaration.choices)}'
    elif kind is int:
        low, high = int(max(low, -_INT64)), int(min(high, _INT64))
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    elif kind is float:
        low, high = float(max(low, -sys.float_info.max)), float(min(high, sys.float_info.max))
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
