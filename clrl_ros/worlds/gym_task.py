"""Any Gymnasium environment with discrete actions as a task."""

import signal
import threading
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from clrl_ros.errors import InputError, import_extra
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Outcome
from clrl_ros.settings import Settings, Value, setting
from clrl_ros.worlds.gym_actions import GymActions
from clrl_ros.worlds.gym_observations import FEWEST_BINS, GymObservations
from clrl_ros.worlds.world import FEATURES, World, defined

gymnasium = import_extra('gymnasium')

_CALIBRATION_STEPS = 1_000
_USUAL_BINS = 12


@dataclass(frozen=True)
class GymSettings(Settings):
    """How a Gymnasium environment is sensed."""

    bins: int = setting(
        0,
        'Bins for each number of a Box, from a run of random actions; 0 passes readings.',
        0,
        100,
    )
    max_steps: int = setting(
        0, "Steps an episode; 0 takes the environment's limit, or 1,000 if it has none.", 0, 10**9
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.bins < FEWEST_BINS:
            raise InputError(f'bins must be 0 or at least {FEWEST_BINS}, not {self.bins}')


class GymTask(World):
    """The seed goes to the environment at the first reset."""

    settings_type = GymSettings
    is_simulated = False

    def __init__(self, settings: GymSettings, seed: int, environment: str) -> None:
        super().__init__(settings, seed)
        with ExitStack() as cleanup:
            self.env = _make(environment, settings.max_steps)
            cleanup.callback(self.env.close)
            self._actions = GymActions(self.env.action_space, environment)
            senses = GymObservations(self.env.observation_space, settings.bins, self._calibrate)
            schema = Schema(senses.features, self._actions.names, readings=senses.readings)
            bins = settings.bins if senses.is_binned else 0
            meanings = {'the environment': self.env.spec.id, FEATURES: f'bins: {bins}'}
            self.schema = defined(schema, 'gym', meanings)
            self._senses, self._cleanup = senses, cleanup.pop_all()
        self._next_seed: int | None = int(self.rng.integers(2**31))

    @classmethod
    def settings_for(cls, schema: Schema) -> dict[str, Value]:
        """A learner that has no readings knows any Box by its bins."""
        return {} if schema.readings else {'bins': _USUAL_BINS}

    def close(self) -> None:
        """Close the environment, once."""
        self._cleanup.close()

    def reset(self) -> Outcome:
        """Start an episode."""
        observation, info = self.env.reset(seed=self._next_seed)
        self._next_seed = None
        return Outcome(self._senses.encode(observation), legal=self._actions.legal(info))

    def step(self, action: int) -> Outcome:
        """Execute an action."""
        observation, reward, terminated, truncated, info = self.env.step(self._actions[action])
        return Outcome(
            self._senses.encode(observation),
            float(reward),
            bool(terminated),
            bool(truncated and not terminated),
            self._actions.legal(info),
        )

    def _calibrate(self) -> list[Any]:
        """Observations of a fixed run of random actions, so that every seed gets the same bins."""
        self.env.action_space.seed(0)
        seen = [deepcopy(self.env.reset(seed=0)[0])]
        while len(seen) < _CALIBRATION_STEPS:
            observation, _, terminated, truncated, _ = self.env.step(self.env.action_space.sample())
            seen.append(deepcopy(observation))
            if terminated or truncated:
                self.env.reset()
        return seen


def _make(environment: str, max_steps: int) -> Any:
    """Make an environment, and keep our handlers of signals.

    Those of `rclpy.init` end ROS at Ctrl-C, before `close` could publish a robot's stop.
    """
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        env = gymnasium.make(environment, max_episode_steps=max_steps or None)
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(f'cannot make gym:{environment}: {error}') from error
    finally:
        for number, handler in handlers.items():
            if handler is not None and threading.current_thread() is threading.main_thread():
                signal.signal(number, handler)
    return env if env.spec.max_episode_steps else gymnasium.wrappers.TimeLimit(env, 1_000)
