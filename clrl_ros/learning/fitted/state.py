"""Everything that `fitted_cl` carries from one step to the next."""

from dataclasses import dataclass, field

from clrl_ros.learning.experience.records import Experience
from clrl_ros.learning.fitted.estimate import Explorer
from clrl_ros.learning.fitted.refit import Findings
from clrl_ros.learning.fitted.trials import Trials


@dataclass
class LearnerState:
    """The explorer holds the latest estimate."""

    experience: Experience
    explorer: Explorer
    findings: Findings = Findings()
    refit_due: int = 10
    trials: Trials = field(default_factory=Trials)
