"""The kinds of measure, one a module. A new module with a `Measure` subclass adds a kind."""

from importlib import import_module
from pkgutil import iter_modules

from clrl_ros.robot.sensing.measure import Measure

for _module in iter_modules(__path__):
    import_module(f'{__name__}.{_module.name}')

MEASURE_KINDS: dict[str, type[Measure]] = dict(
    sorted((next(iter(kind.keys)), kind) for kind in Measure.__subclasses__())
)
"""Each kind, by the key that chooses it in a robot file."""
MEASURE_KEYS = {name: form for kind in MEASURE_KINDS.values() for name, form in kind.keys.items()}
