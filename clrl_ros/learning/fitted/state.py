"""Everything that `fitted_cl` carries from one step to the next."""

from dataclasses import dataclass, field

from clrl_ros.learning.fitted.estimate import Explorer
from clrl_ros.learning.fitted.experience import Experience
from clrl_ros.learning.fitted.refit import Findings
from clrl_ros.learning.fitted.schedule import RefitSchedule
from clrl_ros.learning.fitted.settings import FittedSettings
from clrl_ros.learning.fitted.trials import Trials
from clrl_ros.learning.fitted.views.estimate import ViewEstimate
from clrl_ros.learning.fitted.views.exploration import ViewExplorer
from clrl_ros.protocol.schema import Schema


@dataclass
class LearnerState:
    """The explorer holds the latest estimate."""

    experience: Experience
    explorer: Explorer
    findings: Findings = Findings()
    schedule: RefitSchedule = field(default_factory=RefitSchedule)
    trials: Trials = field(default_factory=Trials)

    @classmethod
    def untrained(cls, schema: Schema, settings: FittedSettings) -> 'LearnerState':
        """No experience, and values of zero."""
        return cls(
            Experience(schema),
            ViewExplorer.unplanned(ViewEstimate.untrained(schema), settings.gamma),
        )
