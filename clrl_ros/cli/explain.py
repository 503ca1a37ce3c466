"""`clrl explain FILE`."""

import argparse
import json
from dataclasses import asdict

from clrl_ros.cli import options, tables
from clrl_ros.learning.algorithms import load_learner
from clrl_ros.protocol.names import variable_of
from clrl_ros.protocol.observation import parse_readings
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Sensed
from clrl_ros.runs.rule_rows import rule_rows
from clrl_ros.runs.run_folder import checkpoint_file

_RULES = 40


def main(parser: argparse.ArgumentParser, argv: list[str]) -> None:
    """Print what a checkpoint has learned, or why it acts as it does in one situation."""
    parser.add_argument('file', type=checkpoint_file, metavar='FILE', help='or a run folder')
    parser.add_argument('--all', action='store_true', help='every rule, group and context')
    parser.add_argument(
        '--active',
        nargs='*',
        metavar='FEATURE',
        help='explain the choice when just these are on; give readings as name=number',
    )
    options.add_json(parser)
    args = parser.parse_args(argv)
    learner = load_learner(args.file)
    if args.active is not None:
        explanation = learner.explain(_sensed(learner.schema, ' '.join(args.active).split()))
        print(json.dumps(asdict(explanation)) if args.json else explanation)
        return
    rules, relevance = learner.rules(), learner.relevance_table()
    intervals = learner.relevance_intervals()
    shown = rules if args.all else rules[:_RULES]
    if args.json:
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
    degrees = tables.relevance_table(relevance, args.all, intervals)
    tables.show(title, *learner.remembers(), '', policy, '', degrees)


def _sensed(schema: Schema, words: list[str]) -> Sensed:
    numbers = [word for word in words if variable_of(word) in schema.readings]
    active = [word for word in words if word not in numbers]
    return schema.encode(active, parse_readings(numbers, schema))
