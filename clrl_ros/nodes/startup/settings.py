"""The parameters of the nodes, which launch files declare too."""

from dataclasses import dataclass

from clrl_ros.learning.algorithms import ALGORITHMS, DEFAULT_ALGORITHM
from clrl_ros.learning.learner import SEED
from clrl_ros.settings import Settings, setting

_AUTOSTART = 'Configure and activate the bridge at once, so that the robot may move.'
_BASELINE = "Wait for the robot file's `baseline`, and pass on its advice. A frozen run does not."
_LOCK_STEP = "Use the robot file's `step` service, if it has one; false lets the simulator run."


@dataclass(frozen=True)
class LearnerNodeSettings(Settings):
    """The node's own parameters. Those of the algorithm are declared beside them."""

    algorithm: str = setting(
        DEFAULT_ALGORITHM, "The learner; a checkpoint's own when resuming.", choices=(*ALGORITHMS,)
    )
    seed: int = setting(0, SEED.description, SEED.low, SEED.high)
    checkpoint: str = setting('', 'The file to resume and to save to; by default in run_folder.')
    learning: bool = setting(True, 'False freezes the policy: no learning and no exploration.')
    steps: int = setting(0, 'Save and exit after this many transitions; 0 is never.', 0)
    save_interval: float = setting(
        30.0, 'The most seconds of learning that a crash may lose.', 0.01, 1e6
    )
    run_folder: str = setting('', 'Where the run is recorded; by default a new folder in runs/.')
    task: str = setting('run', "The task's name in the run's record.")


@dataclass(frozen=True)
class PaceSettings(Settings):
    """How fast a simulated world runs."""

    rate: float = setting(0.0, 'Steps a second; 0 is lock-step, as fast as answers come.', 0, 1e4)


@dataclass(frozen=True)
class WorldNodeSettings(PaceSettings):
    """The node's own parameters. Those of the task are declared beside them."""

    task: str = setting('chase', 'The simulated task, as `clrl train` names it.')
    seed: int = setting(0, SEED.description, SEED.low, SEED.high)


@dataclass(frozen=True)
class BridgeSettings(Settings):
    """The parameters of `robot_bridge`."""

    robot: str = setting('', 'The path of the robot file.')
    autostart: bool = setting(False, _AUTOSTART)
    lock_step: bool = setting(True, _LOCK_STEP)
    use_baseline: bool = setting(True, _BASELINE)


@dataclass(frozen=True)
class StartSettings(Settings):
    """What a launch file or `clrl run` passes on to the bridge besides the robot file."""

    autostart: bool = setting(False, _AUTOSTART)
    use_sim_time: bool = setting(False, "Time the steps by /clock, a simulator's clock.")
    lock_step: bool = setting(True, _LOCK_STEP)
    use_baseline: bool = setting(True, _BASELINE)


@dataclass(frozen=True)
class WatchdogSettings(Settings):
    """The parameters of `robot_watchdog`."""

    robot: str = setting('', 'The path of the robot file whose stop to send.')
    stop: str = setting('', 'In place of a file: the stop as JSON, as a bridge passes it on.')
