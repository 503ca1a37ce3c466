"""The cell of a sweep: one learner on one task with one seed."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from clrl_ros.experiments.cells import Cell
from clrl_ros.experiments.evaluation import EVALUATION_SEEDS
from clrl_ros.experiments.examiner import Examiner, Goal, Schedule
from clrl_ros.experiments.tasks import make_world
from clrl_ros.experiments.training import training_steps
from clrl_ros.learning.algorithms import make_learner
from clrl_ros.runs.run_folder import CHECKPOINT, RunFolder
from clrl_ros.worlds.world import World


def run_trial(cell: Cell, make: Callable[..., World] = make_world) -> dict[str, Any]:
    """Train, test along the way, and return the examiner's result with the run folder's files.

    A cell has `task`, `algorithm`, `seed` and `schedule`, and may have `task_settings`,
    `settings` and `goal`. The files travel with the result, as a worker may share no disk.
    """
    task, task_settings, seed = cell['task'], cell.get('task_settings', {}), cell['seed']
    with ExitStack() as cleanup:
        world, test_world = (
            cleanup.enter_context(closing(make(task, offset + seed, **task_settings)))
            for offset in (0, EVALUATION_SEEDS)
        )
        learner = make_learner(cell['algorithm'], world.schema, seed, **cell.get('settings', {}))
        goal = Goal(**cell['goal']) if cell.get('goal') else None
        examiner = Examiner(test_world, Schedule(**cell['schedule']), goal)
        policy = learner.policy()
        scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix='clrl_ros_'))
        run = RunFolder(
            Path(scratch), learner, task, world.settings.as_dict(), guards=world.guards()
        )
        examiner.start()
        for step in training_steps(learner, world):
            run.add(step)
            examiner.count(step.transition.ended)
            if examiner.finished(policy):
                break
        run.close()
        learner.save(run.path / CHECKPOINT)
        files = {path.name: path.read_bytes() for path in run.path.iterdir()}
    return {**examiner.result(), 'relevance': learner.relevance_table(), 'files': files}
