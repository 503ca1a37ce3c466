"""ROS parameters made from the declarations of a `Settings` class."""

import sys
from collections.abc import Collection, Mapping
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from clrl_ros.errors import InputError, listed, unknown
from clrl_ros.settings import Declaration, S

_INT64 = 2**63 - 1


def overrides(**values: Any) -> list[Parameter]:
    """The `parameter_overrides` of a node that is made in code."""
    return [Parameter(name, value=value) for name, value in values.items()]


def given_parameters(node: Node) -> dict[str, Any]:
    """The values from the command line, parameter files and `parameter_overrides`."""
    return {name: parameter.value for name, parameter in node._parameter_overrides.items()}


def declare_settings(
    node: Node,
    kind: type[S],
    writable: Collection[str] = (),
    defaults: Mapping[str, Any] | None = None,
) -> S:
    """Declare each setting as a parameter, read-only unless `writable`, and return the values.

    The settings check the given values, not rclpy, which would refuse `1` for `1.0`.
    """
    declarations, given = kind.declarations(), given_parameters(node)
    values = {**(defaults or {}), **{name: given[name] for name in declarations if name in given}}
    for name, value in values.items():
        if isinstance(declarations[name].default, str) and isinstance(value, int | float):
            raise InputError(f'parameter {name} was read as {value}, not as text; put it in quotes')
    settings = kind.build(values)
    for name, declaration in declarations.items():
        descriptor = _descriptor(declaration, read_only=name not in writable)
        node.declare_parameter(name, getattr(settings, name), descriptor, ignore_override=True)
    return settings


def warn_of_unknown_parameters(node: Node) -> None:
    """Name likely typos. They are not refused, since a `/**` section serves other nodes too."""
    declared = sorted(node.get_parameters_by_prefix(''))
    for name in given_parameters(node):
        if name not in declared:
            node.get_logger().warning(f'ignoring {unknown("parameter", name, declared)}')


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
