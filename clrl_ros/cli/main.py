"""Dispatch to a verb. Each is a module with `main(parser, argv) -> exit code or None`."""

import argparse
import os
import signal
import sys
from importlib import import_module

from clrl_ros import __version__
from clrl_ros.errors import InputError

VERBS = {
    'run': 'learn a task with real nodes on real topics, with a live view',
    'train': 'learn a task without ROS, or from a bag',
    'eval': 'measure the frozen policy of a checkpoint, in simulation or on a robot',
    'explain': 'show what a checkpoint has learned, or why the robot took a step',
    'migrate': "carry a checkpoint's experience to a changed task, and refit",
    'detect': "show what a robot file's detectors see, live or in a bag",
    'report': 'write one HTML page about runs',
    'sweep': 'run a grid of tasks, algorithms, settings and seeds',
    'reproduce': "rerun both papers' experiments",
}


def main(argv: list[str] | None = None) -> int:
    """Run `clrl`. Only the chosen verb is imported."""
    os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')  # Threads only slow our small solves.
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog='clrl', description='Learn a robot task online, and see which sensors mattered.'
    )
    parser.add_argument('--version', action='version', version=f'clrl_ros {__version__}')
    verbs = parser.add_subparsers(dest='verb', required=True, metavar='VERB')
    for name, summary in VERBS.items():
        verbs.add_parser(name, help=summary)
    verb = parser.parse_args(argv[:1]).verb
    parser = argparse.ArgumentParser(
        prog=f'clrl {verb}', description=VERBS[verb], allow_abbrev=False
    )
    try:
        return import_module(f'clrl_ros.cli.{verb}').main(parser, argv[1:]) or 0
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except (InputError, OSError) as error:
        print(f'clrl {verb}: {error}', file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
