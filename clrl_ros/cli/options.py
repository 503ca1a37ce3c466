"""The flags that verbs share. Every setting of a task or an algorithm is a flag too."""

import argparse
import math
import re
import signal
import sys
import textwrap
from collections.abc import Callable
from typing import Any

from clrl_ros.errors import InputError, unknown
from clrl_ros.experiments.tasks import TASKS, Task, find_task, typed_setting, world_type
from clrl_ros.learning.algorithms import ALGORITHMS, DEFAULT_ALGORITHM, learner_type
from clrl_ros.learning.checkpoint import Checkpoint
from clrl_ros.learning.learner import SEED
from clrl_ros.runs.run_folder import checkpoint_file
from clrl_ros.settings import Declaration, Settings
from clrl_ros.yaml_file import parse_scalar

_SETTING = 'setting:'
Further = Callable[[list[str]], dict[str, type[Settings]]]


def count(text: str) -> int:
    """Read a positive whole number, also as `1e5` or `100_000`."""
    return _whole(text, Declaration(1, '', 1, 10**15))


def seed(text: str) -> int:
    """Read a seed."""
    return _whole(text, SEED)


def _whole(text: str, declaration: Declaration) -> int:
    try:
        return int(declaration.check('it', parse_scalar(text)))
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def add_common(
    parser: argparse.ArgumentParser, steps: str = 'steps to learn for', task_needed: bool = True
) -> None:
    """Add TASK, --algorithm, --steps, --seed and --checkpoint."""
    parser.add_argument(
        'task',
        metavar='TASK',
        nargs=None if task_needed else '?',
        help=f'{", ".join(TASKS)} or a YAML file',
    )
    parser.add_argument(
        '--algorithm',
        choices=ALGORITHMS,
        help=f"default: the checkpoint's, or else {DEFAULT_ALGORITHM}",
    )
    parser.add_argument('--steps', type=count, metavar='N', help=steps)
    parser.add_argument('--seed', type=seed, default=0, metavar='N', help='default: 0')
    parser.add_argument(
        '--checkpoint', type=checkpoint_file, metavar='FILE', help='a checkpoint, or a run folder'
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    """Add --json."""
    parser.add_argument('--json', action='store_true', help='print one JSON object')


def add_namespace(parser: argparse.ArgumentParser) -> None:
    """Add --namespace."""
    parser.add_argument('--namespace', default='', metavar='NAME', help='of the nodes and topics')


def unwind_on_termination() -> None:
    """Have SIGTERM end the program as an exception does, so that everything is closed."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def add_workers(parser: argparse.ArgumentParser) -> None:
    """Add --jobs and --scheduler. SIGTERM then unwinds, so that joblib ends its workers."""
    unwind_on_termination()
    where = parser.add_mutually_exclusive_group()
    where.add_argument('--jobs', type=count, metavar='N', help='processes; default: every core')
    where.add_argument('--scheduler', metavar='ADDRESS', help='use the Dask cluster at ADDRESS')


def parse(
    parser: argparse.ArgumentParser, argv: list[str], further: Further = lambda words: {}
) -> argparse.Namespace:
    """Parse, gathering in `settings` the flags that only a task or an algorithm can know.

    `further` gives, for the words of the command line, more settings that the help lists.
    """
    declared = parser._option_string_actions
    for flag in dict.fromkeys(word.partition('=')[0] for word in argv):
        if re.fullmatch(r'--\w[\w-]*', flag) and flag not in declared:
            name = _SETTING + flag[2:].replace('-', '_')
            parser.add_argument(flag, dest=name, nargs='?', const='true', help=argparse.SUPPRESS)
    if {'-h', '--help'} & {*argv}:
        parser.formatter_class = argparse.RawDescriptionHelpFormatter
        words = [word.rpartition('=')[2] for word in argv]
        parser.epilog = _settings_help(words, further(words))
    args = parser.parse_args(argv)
    args.settings = {
        name.removeprefix(_SETTING): text
        for name, text in vars(args).items()
        if name.startswith(_SETTING)
    }
    args.flags = [flag for flag, action in declared.items() if action.help != argparse.SUPPRESS]
    return args


def chosen_algorithm(args: argparse.Namespace) -> str:
    """The algorithm asked for, or else the checkpoint's, or else the default."""
    if not args.algorithm and args.checkpoint and args.checkpoint.exists():
        return str(Checkpoint.read(args.checkpoint).header.get('algorithm'))
    return args.algorithm or DEFAULT_ALGORITHM


def given_settings(args: argparse.Namespace, *kinds: type[Settings]) -> list[dict[str, Any]]:
    """Share out the settings from flags among the kinds that declare them."""
    shares: list[dict[str, Any]] = [{} for _ in kinds]
    for name, text in args.settings.items():
        owners = [index for index, kind in enumerate(kinds) if name in kind.declarations()]
        if not owners:
            flags = [_flag(name) for kind in kinds for name in kind.declarations()]
            raise unknown('flag', _flag(name), [*args.flags, *flags])
        kind = kinds[owners[0]]
        value = text if isinstance(kind.declarations()[name].default, str) else parse_scalar(text)
        shares[owners[0]][name] = typed_setting(kind, name, value)
    return shares


def task_and_settings(
    args: argparse.Namespace, algorithm: str | None
) -> tuple[Task, dict[str, Any]]:
    """The task, and the learner's settings; with no algorithm, there may be none of those."""
    task = find_task(args.task)
    for_learner = learner_type(algorithm).settings_type if algorithm else Settings
    of_task, of_learner = given_settings(args, world_type(task.name).settings_type, for_learner)
    return Task(task.name, {**task.settings, **of_task}).for_checkpoint(args.checkpoint), of_learner


def allowed(declaration: Declaration) -> str:
    """The values that a setting takes, in words."""
    if isinstance(declaration.default, bool):
        return 'true, false'
    if isinstance(declaration.default, str):
        return ', '.join(declaration.choices) or 'any text'
    if math.isinf(declaration.high):
        return f'from {declaration.low:,}'
    return f'{declaration.low:,} to {declaration.high:,}'


def _flag(name: str) -> str:
    return '--' + name.replace('_', '-')


def _settings_help(words: list[str], further: dict[str, type[Settings]]) -> str:
    owners = {w: world_type(w).settings_type for w in words if w in TASKS or w.startswith('gym:')}
    owners |= {word: learner_type(word).settings_type for word in words if word in ALGORITHMS}
    lines = ['Name a TASK or an --algorithm with --help to see its settings, which are flags too.']
    for owner, kind in (owners | further).items():
        lines.append(f'\nsettings of {owner}:')
        for name, declared in kind.declarations().items():
            text = f'{declared.description} Default: {declared.default} ({allowed(declared)}).'
            first = f'  {_flag(name)} X'.ljust(23) + ' '
            lines += textwrap.wrap(text, 79, initial_indent=first, subsequent_indent=' ' * 24)
    return '\n'.join(lines)
