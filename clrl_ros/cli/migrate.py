"""`clrl migrate OLD TASK -o NEW`."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from clrl_ros.cli import options, tables
from clrl_ros.errors import InputError
from clrl_ros.experiments.migration.carried import Carried
from clrl_ros.experiments.tasks import TASKS, is_robot_file
from clrl_ros.learning.algorithms import load_learner
from clrl_ros.learning.checkpoint import claim
from clrl_ros.learning.fitted.learner import FittedCL
from clrl_ros.learning.fitted.settings import FittedSettings
from clrl_ros.protocol.schema import Schema
from clrl_ros.robot.file.robot_file import Robot, load_robot
from clrl_ros.robot.message_types import installed_fields
from clrl_ros.runs.run_folder import checkpoint_file


def main(parser: argparse.ArgumentParser, argv: list[str]) -> None:
    """Write a new checkpoint. The old one is only read."""
    parser.add_argument(
        'checkpoint', type=checkpoint_file, metavar='OLD', help='a checkpoint, or a run folder'
    )
    parser.add_argument(
        'task', metavar='TASK', help=f'{", ".join(TASKS)}, a task file or a robot file'
    )
    parser.add_argument(
        '-o', '--output', type=checkpoint_file, required=True, metavar='NEW', help='a new file'
    )
    options.add_json(parser)
    args = options.parse(parser, argv)
    _refuse_existing(args.output)
    earlier = load_learner(args.checkpoint)
    if not isinstance(earlier, FittedCL):
        raise InputError(
            f'{args.checkpoint} holds {earlier.algorithm}, which stores no steps; only fitted_cl '
            'can be migrated'
        )
    records = earlier.state.experience.records
    if not len(records):
        raise InputError(f'{args.checkpoint} holds no step yet')
    schema, robot, given = _new_task(args)
    with tables.working('carrying the steps over'):
        carried = Carried(records, earlier.schema, schema, robot)
    settings = FittedSettings.build({**earlier.settings.as_dict(), **given})
    learner = FittedCL(schema, settings, earlier.seed)
    with claim(args.output):
        _follow(learner.inherit(carried.records, earlier))
        if learner.problem:
            raise InputError(f'nothing was written: {learner.problem}')
        _refuse_existing(args.output)
        learner.save(args.output)
    _show(carried, len(records), learner, args)


def _refuse_existing(path: Path) -> None:
    if path.exists() and (not path.is_file() or path.stat().st_size):
        raise InputError(f'{path} exists; give -o a new name')


def _new_task(args: argparse.Namespace) -> tuple[Schema, Robot | None, dict[str, Any]]:
    """The task's schema and its robot file, and the learner's settings from flags."""
    if is_robot_file(args.task):
        (settings,) = options.given_settings(args, FittedSettings)
        types = installed_fields if find_spec('rclpy') else None
        robot = load_robot(Path(args.task).expanduser(), types)
        return robot.schema, robot, settings
    task, settings = options.task_and_settings(args, FittedCL.algorithm)
    with closing(task.make()) as world:
        return world.schema, world.robot, settings


def _follow(shares: Iterator[float]) -> None:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task('refitting', total=1)
        for share in shares:
            progress.update(bar, completed=share)
            if not console.is_terminal:
                print(f'refitting: {share:.0%}', file=sys.stderr)


def _show(carried: Carried, stored: int, learner: FittedCL, args: argparse.Namespace) -> None:
    kept, notes = len(learner.state.experience.records), carried.notes
    if excess := len(carried.records) - kept:
        notes = [*notes, f'dropped {excess:,} steps for which the new task has no capacity']
    if args.json:
        account = {'stored': stored, 'kept': kept, 'changes': carried.changes, 'notes': notes}
        print(json.dumps({**account, 'checkpoint': str(args.output)}))
        return
    tables.show(
        *(f'changed: {change}' for change in carried.changes),
        f'kept {kept:,} of {stored:,} stored steps',
        *notes,
        f'checkpoint: {args.output}',
    )
