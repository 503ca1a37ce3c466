"""Errors that a user can fix. Entry points print them as one line, with no traceback."""

from collections.abc import Iterable
from importlib import import_module
from itertools import islice
from types import ModuleType

_LISTED = 40
_QUOTED = 80


class InputError(ValueError):
    """A file, message, name or setting is wrong; the text names the cause."""


def quoted(value: object) -> str:
    """Show a user's value, cut to a readable length."""
    text = repr(value)
    return text if len(text) <= _QUOTED else f'{text[:_QUOTED]}...'


def listed(names: Iterable[object]) -> str:
    """Join names with commas, cut to a readable number."""
    first = [str(name) for name in islice(names, _LISTED + 1)]
    return ', '.join(first[:_LISTED] + ['...'] * (len(first) > _LISTED))


def unknown(kind: str, value: object, choices: Iterable[object], where: str = '') -> InputError:
    """Make the error that names a bad value and lists the valid ones."""
    place = f' in {where}' if where else ''
    return InputError(f'unknown {kind} {quoted(value)}{place}; expected one of: {listed(choices)}')


def import_extra(module: str, package: str | None = None) -> ModuleType:
    """Import an optional dependency, or say what to install."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        needed = package or module.partition('.')[0]
        raise InputError(f"this needs {needed}: pip install '{needed}'") from error
