"""`clrl train TASK` and `clrl train --bag DIR`."""

import argparse
import json
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console, Group
from rich.live import Live
from rich.progress import Progress

from clrl_ros.cli import options, tables
from clrl_ros.errors import InputError
from clrl_ros.experiments.training import training_steps
from clrl_ros.learning.algorithms import learner_type, load_learner, open_learner
from clrl_ros.learning.keeper import Keeper
from clrl_ros.learning.learner import Learner
from clrl_ros.protocol.logged_step import LoggedStep
from clrl_ros.protocol.schema import Schema
from clrl_ros.runs.run_folder import CHECKPOINT, RunFolder, new_run_path
from clrl_ros.runs.scoreboard import Scoreboard
from clrl_ros.worlds.reordered import in_order_of

_SECONDS_A_LINE = 5.0


class TrainingInput(NamedTuple):
    """Where experience comes from. `teach` yields each step once the learner has it."""

    task: str
    task_settings: Mapping[str, Any]
    schema: Schema
    guards: dict[str, list[str]]
    teach: Callable[[Learner], Iterator[LoggedStep]]
    close: Callable[[], None] = lambda: None


def main(parser: argparse.ArgumentParser, argv: list[str]) -> int:
    """Train, going on from the checkpoint if it exists. A signal stops at a step, and saves."""
    options.add_common(parser, "steps to add; default: the task's own, or a whole bag", False)
    parser.add_argument(
        '--bag', type=Path, metavar='DIR', help='learn from a bag; TASK, if any, is a robot file'
    )
    parser.add_argument('--namespace', default='', metavar='NS', help="the robot's, in the bag")
    parser.add_argument('--run', type=Path, metavar='DIR', help='run folder; default: a new one')
    parser.add_argument(
        '--save-period', type=options.count, default=30, metavar='SECONDS', help='default: 30'
    )
    options.add_json(parser)
    args = options.parse(parser, argv)
    if not args.task and not args.bag:
        parser.error('give a TASK or a --bag')
    if args.run and not args.checkpoint:
        args.checkpoint = args.run / CHECKPOINT
    with ExitStack() as stack:
        source, settings = _recording(args, stack) if args.bag else _simulation(args, stack)
        folder = args.run or new_run_path(source.task)
        keeper = Keeper(args.checkpoint or folder / CHECKPOINT)
        learner = open_learner(keeper.path, source.schema, args.algorithm, args.seed, settings)
        steps = islice(source.teach(learner), args.steps)
        keeper.claim()
        run = RunFolder(
            folder, learner, source.task, source.task_settings, keeper.path, source.guards
        )
        signals = _catch_signals(stack)
        stack.callback(learner.close)
        stack.callback(run.close)
        stack.callback(keeper.close, learner)
        if learner.steps:
            print(f'resuming {keeper.path} at {learner.steps:,} steps', file=sys.stderr)
        keeper.save(learner).result()
        with closing(source):  # A robot stops before the last save, which may take a while.
            scoreboard = _train(steps, learner, run, keeper, args, signals)
    _print_summary(learner, run, keeper.path, scoreboard, args.json)
    return 128 + signals[0] if signals else 0


def _simulation(args: argparse.Namespace, stack: ExitStack) -> tuple[TrainingInput, dict[str, Any]]:
    task, settings = options.task_and_settings(args, options.chosen_algorithm(args))
    # A resumed learner must not meet the episodes that it began with.
    is_resumed = args.checkpoint and args.checkpoint.exists()
    steps = load_learner(args.checkpoint).steps if is_resumed else 0
    world = stack.enter_context(closing(task.make(args.seed + steps)))
    if world.robot and world.robot.baseline:
        raise InputError('a baseline speaks on a topic, so train with `clrl run`, or remove it')
    args.steps = args.steps or world.training_steps

    def teach(learner: Learner) -> Iterator[LoggedStep]:
        return training_steps(learner, in_order_of(learner.schema, world))

    described = task.name, world.settings.as_dict(), world.schema, world.guards()
    source = TrainingInput(*described, teach, world.close)
    return source, settings


def _recording(args: argparse.Namespace, stack: ExitStack) -> tuple[TrainingInput, dict[str, Any]]:
    from clrl_ros.robot.bags.recording import open_recording

    kind = learner_type(options.chosen_algorithm(args)).settings_type
    (settings,) = options.given_settings(args, kind)
    recording = stack.enter_context(open_recording(args.bag, args.task, args.namespace))

    def learned(learner: Learner, steps: Iterable[LoggedStep]) -> Iterator[LoggedStep]:
        for step in steps:
            learner.learn(step.transition)
            yield step
        sys.stderr.writelines(f'{remark}\n' for remark in recording.remarks())

    def teach(learner: Learner) -> Iterator[LoggedStep]:
        steps = recording.steps(learner.schema)
        first = next(steps)  # A bag with no step is refused here, before anything is saved.
        return learned(learner, chain([first], steps))

    name = args.bag.resolve().name
    return TrainingInput(name, {}, recording.schema, recording.guards, teach), settings


def _catch_signals(stack: ExitStack) -> list[int]:
    caught: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # Under nohup.
            before = signal.signal(number, lambda number, _: caught.append(number))
            stack.callback(signal.signal, number, before)
    return caught


def _train(
    steps: Iterator[LoggedStep],
    learner: Learner,
    run: RunFolder,
    keeper: Keeper,
    args: argparse.Namespace,
    signals: list[int],
) -> Scoreboard:
    scoreboard = Scoreboard(run.step)
    console = Console(stderr=True)
    pause = 0.1 if console.is_terminal else _SECONDS_A_LINE
    next_report, next_save = time.monotonic() + pause, time.monotonic() + args.save_period
    progress = Progress(console=console)
    bar = progress.add_task('', total=args.steps)
    with Live(console=console, transient=True) if console.is_terminal else nullcontext() as live:
        for done, step in enumerate(steps, 1):
            run.add(step)
            scoreboard.add(step)
            if signals:
                break
            now = time.monotonic()
            if now >= next_save:
                keeper.save(learner).result()
                next_save = time.monotonic() + args.save_period
            if now >= next_report:
                next_report, lines = now + pause, _state(learner, scoreboard)
                if live:
                    progress.update(bar, completed=done)
                    live.update(Group(progress, *lines))
                else:
                    print('; '.join(lines), file=sys.stderr)
    return scoreboard


def _state(learner: Learner, scoreboard: Scoreboard) -> list[str]:
    return [f'{learner.algorithm}: {learner.steps:,} steps', *scoreboard.lines()]


def _print_summary(
    learner: Learner, run: RunFolder, path: Path, scoreboard: Scoreboard, as_json: bool
) -> None:
    relevance = learner.relevance_table()
    if as_json:
        totals = {'algorithm': learner.algorithm, 'steps': learner.steps, 'episodes': run.episode}
        places = {'run': str(run.path), 'checkpoint': str(path)}
        print(
            json.dumps({**totals, **places, 'score': scoreboard.figures(), 'relevance': relevance})
        )
        return
    places_text = f'run: {run.path}\ncheckpoint: {path}'
    tables.show(*_state(learner, scoreboard), '', tables.relevance_table(relevance), places_text)
