"""Everything that `fitted_cl` carries from one step to the next."""

from dataclasses import dataclass, field

from clrl_ros.learning.experience.records import Experience
from clrl_ros.learning.fitted.estimate import Estimate, Explorer
from clrl_ros.learning.fitted.refit import Findings
from clrl_ros.learning.fitted.teaching.leash import Leash
from clrl_ros.learning.fitted.teaching.teacher import Guided
from clrl_ros.learning.fitted.trials import Trials


@dataclass
class LearnerState:
    """The explorer holds the latest fit, and `guided` the same as a teacher would have it."""

    experience: Experience
    explorer: Explorer
    findings: Findings = Findings()
    refit_due: int = 10
    trials: Trials = field(default_factory=Trials)
    guided: Guided | None = None
    leash: Leash = field(default_factory=Leash)

    @property
    def latest(self) -> Estimate:
        """What the last refit would have the robot do."""
        return self.guided or self.explorer.estimate
