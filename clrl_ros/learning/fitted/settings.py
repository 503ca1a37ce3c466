"""The settings of `fitted_cl`."""

from dataclasses import dataclass

from clrl_ros.protocol.schema import Schema
from clrl_ros.settings import Settings, setting

_STORED_BITS = 30_000_000


@dataclass(frozen=True)
class FittedSettings(Settings):
    """The same defaults serve every task."""

    gamma: float = setting(
        0.99, 'Discount factor; less where the model of readings is poor.', 0.0, 1.0
    )
    epsilon: float = setting(0.02, 'Share of random actions in the long run.', 0.0, 1.0)
    capacity: int = setting(40_000, 'Transitions kept; fewer for large schemas.', 1_000, 1_000_000)
    max_weights: int = setting(1_400, 'Weights in all tables together.', 100, 10_000)

    def capacity_for(self, schema: Schema) -> int:
        """The transitions kept, such that a refit's memory is bounded whatever the schema."""
        width = len(schema.features) + 16 * len(schema.readings) + 8 * len(schema.actions)
        return min(self.capacity, max(1_000, _STORED_BITS // width))
