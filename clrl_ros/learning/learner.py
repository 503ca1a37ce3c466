"""The interface of every learner, with the checks and the saving that they share."""

import math
import operator
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from clrl_ros import __version__
from clrl_ros.errors import InputError, quoted
from clrl_ros.learning.checkpoint import Arrays, Checkpoint, CheckpointError, PathLike
from clrl_ros.learning.explanation import Explanation, View
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats, Past, Sensed, Transition, extended
from clrl_ros.settings import Declaration, Settings

SEED = Declaration(0, 'Seed of the random streams.', 0, 2**63 - 1)
_ADVISED_STEPS = 2_000
"""After this many steps, a learner with no rule of its own follows half of the advice."""


def greedy(values: Floats, legal: Bits | None) -> int:
    """The first legal action of the highest value."""
    return int((values if legal is None else np.where(legal, values, -np.inf)).argmax())


def greedy_at_random(values: Floats, legal: Bits | None, rng: np.random.Generator) -> int:
    """A legal action of the highest value, with ties broken at random."""
    if legal is not None:
        values = np.where(legal, values, -np.inf)
    best = (values == values[values.argmax()]).nonzero()[0]
    return int(best[0] if len(best) == 1 else best[int(rng.random() * len(best))])


def _bits(name: str, values: ArrayLike, size: int) -> Bits:
    bits = np.asarray(values)
    if bits.shape != (size,):
        raise InputError(f'{name} has shape {bits.shape}; the schema needs ({size},)')
    if bits.dtype == np.bool_:
        return bits
    if not ((bits == 0) | (bits == 1)).all():
        raise InputError(f'{name} must hold only true and false, not {quoted(bits.tolist())}')
    return bits.astype(bool)


class Learner(ABC):
    """Only `act(explore=True)` and `learn` change a learner or draw from its random stream.

    Public methods check their input, then call the underscored method that a subclass writes.
    Those must copy any array that they keep.
    """

    algorithm: str
    settings_type: ClassVar[type[Settings]]
    takes_readings: ClassVar[bool] = False
    """If not, `make_learner` gives it bins in their place."""

    def __init__(self, schema: Schema, settings: Any, seed: int) -> None:
        self.schema = schema
        self.settings = settings
        self.seed = int(SEED.check('seed', seed))
        self.rng = np.random.default_rng(self.seed)
        self.steps = 0

    def act(
        self,
        features: ArrayLike,
        legal: ArrayLike | None = None,
        explore: bool = True,
        past: Past | None = None,
        advice: int | None = None,
    ) -> int:
        """Choose the index of a legal action.

        With no `past`, exploring goes on from the transitions last learned, if they led here.
        Anything else is taken for the start of an episode. `advice` is what a controller of the
        user's proposes. Only exploring heeds it.
        """
        allowed = self._legal(legal)
        situation = self._situation(self._features(features), past if explore else past or ())
        if advice is not None:
            advice = self._action('advice', advice)
        if explore and advice is not None and (allowed is None or allowed[advice]):
            return self._explore_advised(situation, allowed, advice)
        if explore:
            return self._explore(situation, allowed)
        return greedy(self._values(situation), allowed)

    def policy(self) -> 'FrozenPolicy':
        """The greedy policy, which keeps the past of its episode by itself."""
        return FrozenPolicy(self)

    def learn(self, transition: Transition) -> None:
        """Learn from any action. If none is legal afterwards, all count as legal there."""
        features, action, reward, after, terminated, truncated, legal, *_ = transition
        if not math.isfinite(reward):
            raise InputError(f'reward must be finite, not {reward}')
        if legal is not None:
            legal = _bits('next_legal', legal, len(self.schema.actions))
        checked = Transition(
            self._features(features),
            self._action('action', action),
            float(reward),
            self._features(after),
            bool(terminated),
            bool(truncated),
            legal if legal is not None and legal.any() else None,
            bool(transition.is_taught),
            None if transition.advice is None else self._action('advice', transition.advice),
            transition.measured,
            transition.next_measured,
        )
        self.steps += 1
        self._learn(checked)

    def values(self, features: ArrayLike, past: Past = ()) -> Floats:
        """One value per action."""
        return np.array(self._values(self._situation(self._features(features), past)), float)

    def relevance(self, features: ArrayLike) -> dict[str, float]:
        """The degree, in [0, 1], of each group outside the context, in this situation."""
        return self._relevance(self._features(features))

    def explain(
        self, features: ArrayLike, legal: ArrayLike | None = None, past: Past = ()
    ) -> Explanation:
        """The views behind the greedy choice."""
        situation = self._situation(self._features(features), past)
        return self._explain(situation, greedy(self._values(situation), self._legal(legal)))

    def remembers(self) -> list[str]:
        """What of the past the greedy policy needs, in words; empty if it needs nothing."""
        return []

    def relevance_intervals(self) -> dict[str, dict[str, tuple[float, float]]]:
        """The ends of a 95% interval for each degree; empty if the learner gives none."""
        return {}

    @abstractmethod
    def relevance_table(self) -> dict[str, dict[str, float]]:
        """The degrees in each context seen so far, by `Schema.context_label`."""

    @abstractmethod
    def rules(self) -> list[View]:
        """The policy as conditions with their best action, those that matter most first."""

    @property
    def problem(self) -> str:
        """Why the policy has stopped improving; empty while all is well."""
        return ''

    @property
    def is_showing_frozen_policy(self) -> bool:
        """Whether `act`, though told to explore, follows the policy frozen as the episode began."""
        return False

    def refit_in_background(self) -> None:  # noqa: B027
        """Keep slow learning, if there is any, out of `learn`. Runs are then not repeatable."""

    def close(self) -> None:  # noqa: B027
        """End any background work."""

    def snapshot(self) -> Checkpoint:
        """Copy the whole state."""
        header = {
            'version': __version__,
            'algorithm': self.algorithm,
            'schema': self.schema.as_dict(),
            'definition': self.schema.definition and self.schema.definition.as_dict(),
            'settings': self.settings.as_dict(),
            'seed': self.seed,
            'steps': self.steps,
            'rng': self.rng.bit_generator.state,
        }
        return Checkpoint(header, {name: np.array(a) for name, a in self._state().items()})

    def restore(self, checkpoint: Checkpoint) -> None:
        """Take the state of a snapshot that was made with this algorithm and schema."""
        self.steps = operator.index(checkpoint.header['steps'])
        self.rng.bit_generator.state = checkpoint.header['rng']
        self._restore(checkpoint.arrays)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Write a checkpoint atomically, in place of one of this algorithm and schema.

        Any other file that holds something is refused, unless `overwrite` is set.
        """
        file = Path(path).expanduser()
        if not overwrite and file.is_file() and file.stat().st_size:
            try:
                Checkpoint.read(file).require(file, self.schema, self.algorithm)
            except CheckpointError as error:
                raise CheckpointError(f'{error}; to replace it, pass overwrite=True') from error
        self.snapshot().write(path)

    def _action(self, name: str, action: int) -> int:
        if not 0 <= operator.index(action) < len(self.schema.actions):
            raise InputError(f'{name} {action} is not from 0 to {len(self.schema.actions) - 1}')
        return int(action)

    def _features(self, features: ArrayLike) -> Sensed:
        size = len(self.schema.features)
        if not self.schema.readings:
            return _bits('features', features, size)
        sensed = np.asarray(features, float)
        if sensed.shape != (len(self.schema.sensed),):
            raise InputError(
                f'features has shape {sensed.shape}; the schema needs its {size} features, '
                f'then its {len(self.schema.readings)} readings'
            )
        _bits('features', sensed[:size], size)
        return sensed

    def _situation(self, features: Sensed, past: Past | None) -> Any:
        """What `_explore`, `_values` and `_explain` get: with no memory, just the features."""
        return features

    def _legal(self, legal: ArrayLike | None) -> Bits | None:
        if legal is None:
            return None
        allowed = _bits('legal', legal, len(self.schema.actions))
        if not allowed.any():
            raise InputError('no action is legal')
        return allowed

    def _explore_advised(self, situation: Any, legal: Bits | None, advice: int) -> int:
        """As `_explore`, given legal advice, which by default is followed less and less often."""
        if self.rng.random() * (_ADVISED_STEPS + self.steps) < _ADVISED_STEPS:
            return advice
        return self._explore(situation, legal)

    @abstractmethod
    def _explore(self, situation: Any, legal: Bits | None, /) -> int: ...

    @abstractmethod
    def _learn(self, transition: Transition) -> None: ...

    @abstractmethod
    def _values(self, situation: Any, /) -> Floats: ...

    @abstractmethod
    def _relevance(self, features: Sensed) -> dict[str, float]: ...

    @abstractmethod
    def _explain(self, situation: Any, action: int, /) -> Explanation: ...

    @abstractmethod
    def _state(self) -> Arrays: ...

    @abstractmethod
    def _restore(self, arrays: Arrays) -> None: ...


class FrozenPolicy:
    """A learner's greedy policy as it stands at each call. Call `reset` before each episode."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self.past: Past = ()

    def reset(self) -> None:
        """Forget the episode."""
        self.past = ()

    def __call__(self, features: ArrayLike, legal: ArrayLike | None = None) -> int:
        """Choose an action, which is taken to be executed."""
        action = self.learner.act(features, legal, explore=False, past=self.past)
        self.past = extended(self.past, np.array(features), action)
        return action
