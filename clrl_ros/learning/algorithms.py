"""Making, loading and resuming learners by the name of their algorithm."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from clrl_ros.errors import unknown
from clrl_ros.learning.binned import Binned
from clrl_ros.learning.checkpoint import Checkpoint, CheckpointError, PathLike
from clrl_ros.learning.learner import Learner
from clrl_ros.protocol.schema import Schema

DEFAULT_ALGORITHM = 'fitted_cl'
ALGORITHMS = {
    'fitted_cl': 'clrl_ros.learning.fitted.learner:FittedCL',
    'cl': 'clrl_ros.learning.papers.cl.learner:CL',
    'biased_q': 'clrl_ros.learning.papers.biased_q:BiasedQ',
    'q': 'clrl_ros.learning.papers.q:TabularQ',
}


def learner_type(algorithm: str) -> type[Learner]:
    """The class of an algorithm, imported on demand."""
    if algorithm not in ALGORITHMS:
        raise unknown('algorithm', algorithm, ALGORITHMS)
    kind: type[Learner] = resolve_name(ALGORITHMS[algorithm])
    return kind


def make_learner(algorithm: str, schema: Schema, seed: int = 0, **settings: Any) -> Learner:
    """Make an untrained learner."""
    kind = learner_type(algorithm)
    checked = kind.settings_type.build(settings, algorithm)
    if schema.readings and not kind.takes_readings:
        return Binned(kind, schema, checked, seed)
    return kind(schema, checked, seed)


def load_learner(path: PathLike) -> Learner:
    """Load a learner that goes on exactly as the saved one would have."""
    checkpoint = Checkpoint.read(path)
    return _restored(checkpoint, path, checkpoint.schema(path))


def _restored(checkpoint: Checkpoint, path: PathLike, schema: Schema) -> Learner:
    header = checkpoint.header
    try:
        learner = make_learner(header['algorithm'], schema, header['seed'], **header['settings'])
        learner.restore(checkpoint)
        learner.values(schema.encode())
    except (ArithmeticError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise CheckpointError(f'checkpoint {path} is damaged: {error}') from error
    return learner


def open_learner(
    path: PathLike | None,
    schema: Schema,
    algorithm: str | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
) -> Learner:
    """Resume the checkpoint if it exists, else start afresh. One that does not fit is refused.

    A resumed learner keeps its own order of names. It takes over the schema's definition, and the
    `settings` given here.
    """
    if path is None or not Path(path).expanduser().exists():
        return make_learner(algorithm or DEFAULT_ALGORITHM, schema, seed, **(settings or {}))
    checkpoint = Checkpoint.read(path)
    checkpoint.require(path, schema, algorithm)
    saved = checkpoint.schema(path)
    learner = _restored(
        checkpoint, path, replace(saved, definition=schema.definition or saved.definition)
    )
    if not settings:
        return learner
    merged = {**learner.settings.as_dict(), **settings}
    changed = make_learner(learner.algorithm, learner.schema, learner.seed, **merged)
    changed.restore(learner.snapshot())
    return changed
