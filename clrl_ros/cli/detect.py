"""`clrl detect`: what a robot file's detectors see, live or in a bag. It publishes no command."""

import argparse
import json
import math
import sys
from collections.abc import Callable

from rich.console import Group, RenderableType
from rich.live import Live
from rich.text import Text

from clrl_ros.cli import tables
from clrl_ros.errors import import_extra
from clrl_ros.robot.bags.bag import open_bag
from clrl_ros.robot.file.robot_file import load_senses
from clrl_ros.robot.message_types import installed_fields
from clrl_ros.robot.sensing.survey import Survey, survey_bag
from clrl_ros.settings import Declaration

_SECONDS = Declaration(6.0, 'how long to listen to live topics', 0.1, 1e6)
_REFRESH = 0.2
_FIGURES = ('messages', 'on', 'unknown')


def main(parser: argparse.ArgumentParser, argv: list[str]) -> None:
    """Run the verb."""
    parser.add_argument('robot', metavar='ROBOT', help='the robot file; its features are enough')
    parser.add_argument('--bag', help='a ROS 2 bag (a folder, .mcap or .db3) or a ROS 1 .bag')
    parser.add_argument('--namespace', default='', help='where relative topic names are looked up')
    parser.add_argument(
        '--seconds',
        type=float,
        help=f'{_SECONDS.description} (default: {_SECONDS.default}; in a terminal, until Ctrl-C)',
    )
    parser.add_argument('--json', action='store_true', help='print the counts as one JSON object')
    args = parser.parse_args(argv)
    is_watched = not args.bag and not args.json and sys.stdout.isatty()
    seconds = math.inf if is_watched else _SECONDS.default
    if args.seconds is not None:
        seconds = _SECONDS.check('--seconds', args.seconds)

    if args.bag:
        with open_bag(args.bag, args.namespace) as bag:
            survey = survey_bag(load_senses(args.robot, bag.fields), bag)
    elif is_watched:
        with Live(auto_refresh=False, transient=True) as live:
            survey = _listen(
                args, float(seconds), lambda now: live.update(_view(now), refresh=True)
            )
    else:
        survey = _listen(args, float(seconds), lambda now: None)
    if args.json:
        print(json.dumps(survey.counts()))
        sys.stderr.writelines(f'{problem}\n' for problem in survey.problems())
    else:
        tables.show(_view(survey))


def _listen(args: argparse.Namespace, seconds: float, show: Callable[[Survey], None]) -> Survey:
    import_extra('rclpy', 'ros-jazzy-rclpy[fastrtps]')
    from clrl_ros.nodes.bridge.survey import SurveyNode
    from clrl_ros.nodes.startup.process import request_exit, ros_process, steady_timer

    survey = Survey(load_senses(args.robot, installed_fields))
    with ros_process(False, ['--ros-args', '-r', f'__ns:=/{args.namespace.strip("/")}']) as process:
        node = SurveyNode(survey, context=process.context)
        steady_timer(node, _REFRESH, lambda: show(survey))
        if seconds < math.inf:
            steady_timer(node, seconds, request_exit)
        process.add(node)
        process.spin()
    return survey


def _view(survey: Survey) -> RenderableType:
    counts = survey.counts()
    has_readings = any(detector.is_reading for detector in survey.senses.detectors)
    rows = (
        [name, survey.state(name), detector.topic, f'{survey.rate(detector.topic):.1f}']
        + [f'{counts[name][figure]:,}' for figure in _FIGURES]
        + [_range(counts[name])] * has_readings
        for detector in survey.senses.detectors
        for name in detector.levels or [detector.name]
    )
    titles = ['feature', 'state', 'topic', 'Hz', *_FIGURES, *['range'] * has_readings]
    table = tables.table(titles, rows, 3)
    return Group(table, *(Text(problem, 'yellow') for problem in survey.problems()))


def _range(count: dict[str, float]) -> str:
    return f'{count["least"]:.3g} to {count["greatest"]:.3g}' if 'least' in count else ''
