"""The structure that names carry: `group.variable=value` and `part=value,part=value`."""

from collections.abc import Iterable


def variable_of(name: str) -> str:
    """`ball1.dx` for `ball1.dx=-1`, and `lf` for `lf=swing`. A name with no value is its own."""
    return name.partition('=')[0]


def value_of(name: str) -> str | None:
    """`-1` for `ball1.dx=-1`; None for a lone bit or a plain action."""
    _, has_value, value = name.partition('=')
    return value if has_value else None


def group_of(name: str) -> str:
    """`ball1` for `ball1.dx=-1`, and `bumper` for `bumper`."""
    return variable_of(name).partition('.')[0]


def parts_of(action: str) -> list[str]:
    """`lf=swing` and `lm=push` for `lf=swing,lm=push`. A plain action is its own only part."""
    return action.split(',')


def action_of(parts: Iterable[str]) -> str:
    """The reverse of `parts_of`."""
    return ','.join(parts)
