"""Integration scenarios. Each runs under launch_testing, and again over plain processes.

A scenario is a module of this package with:

- `LAUNCH_FILE`, the name of a file in launch/, and `arguments(folder)`, its launch arguments;
- `nodes(folder)`, the same system as `{executable: {'namespace': ..., parameter: value}}`;
- `check(ros, folder)`, which makes its assertions through a `harness.Ros`;
- optionally `NEEDS`, the modules without which it is skipped.
"""

from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules

NAMES = [module.name for module in iter_modules(__path__)]


def load(name):
    """Import a scenario."""
    return import_module(f'{__name__}.{name}')


def missing(name):
    """The modules that a scenario needs and that are not installed."""
    return [module for module in getattr(load(name), 'NEEDS', []) if not find_spec(module)]
