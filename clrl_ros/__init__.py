"""Online reinforcement learning for ROS 2 robots, with a relevance degree for each sensor."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clrl_ros.learning.algorithms import load_learner, make_learner
    from clrl_ros.protocol.schema import Schema
    from clrl_ros.protocol.transition import Transition

__version__ = '0.1.0'
__all__ = ['Schema', 'Transition', 'load_learner', 'make_learner']

_HOMES = {
    'Schema': 'protocol.schema',
    'Transition': 'protocol.transition',
    'load_learner': 'learning.algorithms',
    'make_learner': 'learning.algorithms',
}


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that `clrl --help` does not wait for NumPy."""
    if name not in _HOMES:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    return getattr(import_module(f'clrl_ros.{_HOMES[name]}'), name)
