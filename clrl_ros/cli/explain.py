"""`clrl explain FILE`."""

import argparse
import json
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

from clrl_ros.cli import options, tables
from clrl_ros.errors import InputError, listed
from clrl_ros.learning.algorithms import load_learner
from clrl_ros.learning.learner import Learner
from clrl_ros.protocol.names import variable_of
from clrl_ros.protocol.observation import parse_readings
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Sensed
from clrl_ros.runs.decision import Decision, decide
from clrl_ros.runs.past_step import PastStep, past_step
from clrl_ros.runs.rule_rows import rule_rows
from clrl_ros.runs.run_folder import DESCRIPTION, checkpoint_file, read_description
from clrl_ros.runs.step_log import read_steps

_RULES = 40


def main(parser: argparse.ArgumentParser, argv: list[str]) -> None:
    """Print what a checkpoint has learned, or why it acts as it does in one situation."""
    parser.add_argument('file', type=Path, metavar='FILE', help='a checkpoint, or a run folder')
    parser.add_argument('--all', action='store_true', help='leave nothing out')
    situation = parser.add_mutually_exclusive_group()
    situation.add_argument(
        '--step', type=options.count, metavar='N', help='explain this step of a run folder'
    )
    situation.add_argument(
        '--active',
        nargs='*',
        metavar='FEATURE',
        help='explain the choice when just these are on; give readings as name=number',
    )
    parser.add_argument(
        '--robot', type=Path, metavar='FILE', help='with --step, name the guards of this robot file'
    )
    options.add_json(parser)
    args = parser.parse_args(argv)
    if args.robot and not args.step:
        parser.error('--robot goes with --step')
    learner = load_learner(checkpoint_file(args.file))
    found: PastStep | Decision
    if args.step:
        found = _step_of_run(args.file.expanduser(), args.step, learner, args.robot)
    elif args.active is not None:
        found = decide(learner, _sensed(learner.schema, ' '.join(args.active).split()))
    else:
        _show_policy(learner, args.all, args.json)
        return
    print(json.dumps(found.as_dict()) if args.json else found.text(args.all))


def _step_of_run(path: Path, step: int, learner: Learner, robot: Path | None) -> PastStep:
    folder = path if path.is_dir() else path.parent
    if not (folder / DESCRIPTION).exists():
        raise InputError(f'--step needs a run folder, such as those in runs/; {path} is in none')
    if (table := read_steps(folder)) is None:
        raise InputError(f'{folder} holds no single steps; give a situation with --active')
    guards = read_description(folder)['guards']
    if robot:
        from clrl_ros.robot.file.robot_file import load_robot

        guards = load_robot(robot).actions.forbidden_by()
    return past_step(table, step, learner, guards)


def _show_policy(learner: Learner, whole: bool, as_json: bool) -> None:
    rules, relevance = learner.rules(), learner.relevance_table()
    intervals = learner.relevance_intervals()
    shown = rules if whole else rules[:_RULES]
    if as_json:
        found = {
            'remembers': learner.remembers(),
            'relevance': relevance,
            'relevance_intervals': intervals,
            'rules': [asdict(rule) for rule in shown],
        }
        print(json.dumps({'algorithm': learner.algorithm, 'steps': learner.steps, **found}))
        return
    extent = f'{len(shown):,} of ' * (len(shown) < len(rules)) + f'{len(rules):,} rules'
    title = f'{learner.algorithm} after {learner.steps:,} steps: {extent}'
    policy = tables.table(*rule_rows(shown), names=2)
    degrees = tables.relevance_table(relevance, whole, intervals)
    tables.show(title, *learner.remembers(), '', policy, '', degrees)


def _sensed(schema: Schema, words: list[str]) -> Sensed:
    numbers = [word for word in words if variable_of(word) in schema.readings]
    active = [word for word in dict.fromkeys(words) if word not in numbers]
    sensed = schema.encode(active, parse_readings(numbers, schema))
    by_variable = defaultdict(list)
    for name in active:
        by_variable[variable_of(name)].append(name)
    for variable, names in by_variable.items():
        if len(names) > 1:
            raise InputError(
                f'{variable} has one value at a time, but these are on: {listed(names)}'
            )
    return sensed
