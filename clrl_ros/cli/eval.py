"""`clrl eval TASK`."""

import argparse
import json
import sys
from contextlib import closing
from pathlib import Path

from clrl_ros.cli import options, tables
from clrl_ros.errors import InputError
from clrl_ros.experiments.evaluation import EVALUATION_SEEDS, evaluate_for, remembered
from clrl_ros.experiments.tasks import TASKS, Task, is_robot_file, world_type
from clrl_ros.learning.algorithms import open_learner
from clrl_ros.nodes.startup.settings import StartSettings
from clrl_ros.runs.run_folder import CHECKPOINT, DESCRIPTION, read_description, runs_root
from clrl_ros.settings import Settings
from clrl_ros.worlds.reordered import in_order_of
from clrl_ros.worlds.world import Policy, World


def main(parser: argparse.ArgumentParser, argv: list[str]) -> int:
    """Measure a checkpoint's greedy policy; by default, that of the task's latest run."""
    options.add_common(parser, steps='play whole episodes until N steps are done')
    parser.add_argument('--episodes', type=options.count, metavar='N', help="default: the task's")
    parser.add_argument('--references', action='store_true', help='add the scripted policies')
    options.add_namespace(parser)
    options.add_json(parser)
    args = options.parse(parser, argv, _robot_settings)
    if args.steps and args.episodes:
        parser.error('give --steps or --episodes, not both')
    if is_robot_file(args.task):
        from clrl_ros.cli.eval_robot import evaluate_robot

        return evaluate_robot(args)
    _evaluate_simulated(args)
    return 0


def _robot_settings(words: list[str]) -> dict[str, type[Settings]]:
    return {} if TASKS.keys() & set(words) else {'a robot file': StartSettings}


def _evaluate_simulated(args: argparse.Namespace) -> None:
    task, _ = options.task_and_settings(args, None)
    path = args.checkpoint or _latest_checkpoint(task, args.algorithm)
    if not path.exists():
        raise InputError(f'there is no checkpoint {path}')

    def measure(world: World, policy: Policy) -> dict[str, float]:
        if args.steps:
            return evaluate_for(world, policy, args.steps)
        return world.evaluate(policy, args.episodes)

    options.unwind_on_termination()
    world = task.for_checkpoint(path).make(EVALUATION_SEEDS + args.seed)
    with closing(world), tables.working('evaluating'):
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
