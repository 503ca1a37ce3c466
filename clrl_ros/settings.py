"""Settings declared once, from which ROS parameters, CLI flags, checks and docs are made."""

import math
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from numbers import Real
from typing import Any, TypeVar

from clrl_ros.errors import InputError, quoted, unknown

Value = bool | int | float | str
V = TypeVar('V', bool, int, float, str)
S = TypeVar('S', bound='Settings')


@dataclass(frozen=True)
class Declaration:
    """One setting: its default gives its type, and its range includes both ends."""

    default: Value
    description: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()

    def check(self, name: str, value: Any) -> Value:
        """Return the value in the setting's own type; `1` serves for `1.0`, and the reverse."""
        kind = type(self.default)
        if kind is str and self.choices and value not in self.choices:
            raise unknown(name, value, self.choices)
        if kind in (str, bool):
            if not isinstance(value, kind):
                expected = 'text' if kind is str else 'true or false'
                raise InputError(f'{name} must be {expected}, not {quoted(value)}')
            return kind(value)
        if isinstance(value, bool) or not isinstance(value, Real):
            raise InputError(f'{name} must be a number, not {quoted(value)}')
        number: Any = value
        if not self.low <= number <= self.high or abs(number) > sys.float_info.max:
            raise InputError(
                f'{name} must be from {self.low:,} to {self.high:,}, not {quoted(value)}'
            )
        if kind is int and number % 1:
            raise InputError(f'{name} must be a whole number, not {quoted(value)}')
        return kind(number)


def setting(
    default: V,
    description: str,
    low: float = -math.inf,
    high: float = math.inf,
    choices: tuple[str, ...] = (),
) -> V:
    """Declare a field of a `Settings` dataclass."""
    declaration = Declaration(default, description, low, high, choices)
    return field(default=default, metadata={'declaration': declaration})


@dataclass(frozen=True)
class Settings:
    """Base of frozen dataclasses whose fields are each a `setting`."""

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            object.__setattr__(self, name, declaration.check(name, getattr(self, name)))

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        """Each setting by name."""
        return {item.name: item.metadata['declaration'] for item in fields(cls)}

    @classmethod
    def build(cls: type[S], values: Mapping[str, Any], where: str = '') -> S:
        """Make settings from a user's mapping, refusing names that are not declared."""
        for name in values:
            if name not in cls.declarations():
                raise unknown('setting', name, cls.declarations() or ['(none)'], where)
        return cls(**values)

    def as_dict(self) -> dict[str, Value]:
        """Each value by name."""
        return asdict(self)
