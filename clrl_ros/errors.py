"""Errors that a user can fix. Entry points print them as one line, with no traceback."""

import re
import shlex
import sys
from collections.abc import Iterable
from importlib import import_module
from itertools import islice
from pathlib import Path
from types import ModuleType

_LISTED = 40
_QUOTED = 80
_FIGURES = re.compile(r'\b\d[\d.,]*(e[+-]\d+)?')


class InputError(ValueError):
    """A file, message, name or setting is wrong; the text names the cause."""


def quoted(value: object) -> str:
    """Show a user's value, cut to a readable length."""
    text = repr(value)
    return text if len(text) <= _QUOTED else f'{text[:_QUOTED]}...'


def listed(names: Iterable[object], separator: str = ', ') -> str:
    """Join names, cut to a readable number."""
    first = [str(name) for name in islice(names, _LISTED + 1)]
    return separator.join(first[:_LISTED] + ['...'] * (len(first) > _LISTED))


def without_figures(text: str) -> str:
    """What messages of one kind have in common."""
    return _FIGURES.sub('', text)


def unknown(kind: str, value: object, choices: Iterable[object], where: str = '') -> InputError:
    """Make the error that names a bad value and lists the valid ones."""
    place = f' in {where}' if where else ''
    return InputError(f'unknown {kind} {quoted(value)}{place}; expected one of: {listed(choices)}')


def import_extra(module: str, package: str | None = None) -> ModuleType:
    """Import an optional dependency, or say what to install."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise missing_extra(package or module.partition('.')[0]) from error


def missing_extra(package: str) -> InputError:
    """Make the error that says how to install a package. Ubuntu's own Python refuses pip."""
    install = f"pip install '{package}'"
    if sys.prefix != sys.base_prefix or Path(sys.prefix, 'conda-meta').is_dir():
        return InputError(f'this needs {package}: {shlex.quote(sys.executable)} -m {install}')
    return InputError(
        f'this needs {package}, in a venv that sees ROS: `python3 -m venv --system-site-packages '
        f'~/clrl_venv && . ~/clrl_venv/bin/activate && {install}`; then build the workspace '
        'again with `python -m colcon build`'
    )
