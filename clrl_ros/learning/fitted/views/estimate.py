"""The views of one refit, on the bits that they read."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from clrl_ros.learning.explanation import View
from clrl_ros.learning.fitted.estimate import Estimate
from clrl_ros.learning.fitted.memory import Memory
from clrl_ros.learning.fitted.views.derived import DerivedBits
from clrl_ros.learning.fitted.views.model import Model
from clrl_ros.learning.fitted.views.policy import Lookup
from clrl_ros.learning.fitted.views.rules import rules
from clrl_ros.learning.fitted.windows import Situation, Steps, Windows
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Floats

_RULE_SAMPLE = 5_000


@dataclass
class ViewEstimate(Estimate):
    """Its inputs are those bits that some view looks at."""

    memory: Memory
    derived: DerivedBits
    model: Model

    @classmethod
    def untrained(cls, schema: Schema) -> 'ViewEstimate':
        """All values are zero."""
        return cls(Memory(), DerivedBits(schema), Model.untrained(len(schema.actions)))

    def input_names(self) -> list[str]:
        return [self.derived.names[bit] for bit in self.model.policy.reader.bits]

    def inputs(self, windows: Windows) -> NDArray[Any]:
        return self.derived.read(windows)[:, self.model.policy.reader.bits]

    def values_of(self, inputs: NDArray[Any]) -> Floats:
        return self.model.policy.values(inputs)

    def look_up(self, situation: Situation) -> Lookup:
        """The values of a live robot, with their doubts."""
        return self.model.policy.look_up(self.derived.read_live(situation))

    def values(self, situation: Situation) -> Floats:
        return self.look_up(situation).values

    def explain(self, situation: Situation, action: int) -> list[View]:
        name = self.derived.schema.actions[action]
        return self.model.policy.explain(self.derived.read_live(situation), action, name)

    def rules(self, steps: Steps, degrees: dict[str, dict[str, float]]) -> list[View]:
        samples = {
            label: (self.inputs(own.before), own.legal())
            for label, own in steps.by_context(_RULE_SAMPLE).items()
        }
        return rules(self.model.policy, self.derived, samples, degrees)
