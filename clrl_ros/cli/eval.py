"""`clrl eval TASK`."""

import argparse
import json
import sys
from contextlib import closing
from pathlib import Path

from clrl_ros.cli import options, tables
from clrl_ros.errors import InputError
from clrl_ros.experiments.evaluation import EVALUATION_SEEDS, evaluate_for, remembered
from clrl_ros.experiments.tasks import Task, world_type
from clrl_ros.learning.algorithms import open_learner
from clrl_ros.runs.run_folder import CHECKPOINT, DESCRIPTION, read_description, runs_root
from clrl_ros.worlds.reordered import in_order_of
from clrl_ros.worlds.world import Policy, World


def main(parser: argparse.ArgumentParser, argv: list[str]) -> None:
    """Measure a checkpoint's greedy policy; by default, that of the task's latest run."""
    options.add_common(parser, steps='play whole episodes until N steps are done')
    parser.add_argument('--episodes', type=options.count, metavar='N', help="default: the task's")
    parser.add_argument('--references', action='store_true', help='add the scripted policies')
    options.add_json(parser)
    args = options.parse(parser, argv)
    if args.steps and args.episodes:
        parser.error('give --steps or --episodes, not both')
    task, _ = options.task_and_settings(args, None)
    path = args.checkpoint or _latest_checkpoint(task, args.algorithm)
    if not path.exists():
        raise InputError(f'there is no checkpoint {path}')

    def measure(world: World, policy: Policy) -> dict[str, float]:
        if args.steps:
            return evaluate_for(world, policy, args.steps)
        return world.evaluate(policy, args.episodes)

    options.unwind_on_termination()
    with closing(task.for_checkpoint(path).make(EVALUATION_SEEDS + args.seed)) as world:
        learner = open_learner(path, world.schema, args.algorithm)
        figures = measure(in_order_of(learner.schema, world), remembered(learner.policy()))
        scripted = world.references() if args.references else {}
        references = {name: measure(world, policy) for name, policy in scripted.items()}
    if args.json:
        print(json.dumps({**figures, 'references': references} if references else figures))
        return
    columns = {learner.algorithm: figures, **references}
    rows = ([name, *(f'{column[name]:.4g}' for column in columns.values())] for name in figures)
    tables.show(tables.table([task.name, *columns], rows))


def _latest_checkpoint(task: Task, algorithm: str | None) -> Path:
    runs = [found.parent for found in runs_root().glob(f'*/{DESCRIPTION}')]
    saved = [run / CHECKPOINT for run in runs if (run / CHECKPOINT).exists()]
    for path in sorted(saved, key=lambda path: -path.stat().st_mtime):
        run = read_description(path.parent)
        if run['task'] != task.name or algorithm not in (None, run['algorithm']):
            continue
        settings = world_type(task.name).settings_type.build(task.for_checkpoint(path).settings)
        if run['task_settings'].items() <= settings.as_dict().items():
            print(f'evaluating {path}', file=sys.stderr)
            return path
    raise InputError(f'no run of this task in {runs_root()}; train first, or give --checkpoint')
