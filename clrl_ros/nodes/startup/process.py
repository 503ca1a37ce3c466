"""Starting, spinning and ending the nodes of a process.

A node does its last work, such as a stop command or a save, in `destroy_node`. That runs on
SIGINT, SIGTERM, SIGHUP and any exception, while the node can still publish.
"""

import re
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.context import Context
from rclpy.experimental import EventsExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer

from clrl_ros.errors import InputError
from clrl_ros.nodes.startup.child import when_parent_ends
from clrl_ros.nodes.startup.environment import REFUSED, discovery_range, simulation_range
from clrl_ros.nodes.startup.output import never_blocking

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Python handles a signal only between waits, so this bounds the time to react to one.
_LONGEST_WAIT = 0.02
_exits: list[InputError | None] = []


def request_exit(error: InputError | None = None) -> None:
    """End the process's spin once the present callback returns; it then raises the error."""
    _exits.append(error)


def steady_timer(node: Node, period: float, callback: Callable[[], object]) -> Timer:
    """A timer that runs on, whatever /clock or the system's time does."""
    clock = Clock(clock_type=ClockType.STEADY_TIME)
    # rclpy 9 passes a TimerInfo to a callback that has a parameter, even an optional one.
    return node.create_timer(period, lambda: callback(), clock=clock)


class NodeWithCleanup(Node):
    """`destroy_node` runs the callbacks in `cleanup`, the last one added first.

    Add each callback once what it needs exists. rclpy 9 also destroys a node whose `__init__`
    raised, so an override of `destroy_node` cannot rely on the node's attributes.
    """

    def __init__(self, name: str, **options: Any) -> None:
        self.cleanup = ExitStack()
        super().__init__(name, **options)

    def destroy_node(self) -> None:
        """Do the node's last work while it can still publish."""
        try:
            self.cleanup.close()
        finally:
            super().destroy_node()


class Process:
    """The nodes of one process, on one thread."""

    def __init__(self, cleanup: ExitStack, context: Context, arguments: Sequence[str]) -> None:
        self.context = context
        """For every node. The default context is left to a user's code, such as an environment."""
        self.arguments = arguments
        """What ROS was started with, if not with the program's own arguments."""
        self._cleanup = cleanup
        self._executor = EventsExecutor(context=context)

    def add(self, node: Node) -> None:
        """Spin a node. Nodes are destroyed in reverse order, so add a robot's bridge last."""
        self._cleanup.callback(node.destroy_node)
        self._cleanup.callback(self._executor.remove_node, node)
        self._executor.add_node(node)

    def spin(self) -> None:
        """Run callbacks until a signal or `request_exit`."""
        while not _exits:
            self._executor.spin_once(_LONGEST_WAIT)
        if error := next(filter(None, _exits), None):
            raise error


@contextmanager
def _signals_request_exit(until_the_end: bool) -> Iterator[None]:
    """Under `ros2 launch`, Ctrl-C gives two SIGINTs; the second must not cut the exit short."""
    previous = {number: signal.getsignal(number) for number in _SIGNALS}
    if previous[signal.SIGHUP] == signal.SIG_IGN:  # Under nohup.
        del previous[signal.SIGHUP]

    def on_signal(*_: object) -> None:
        nonlocal until_the_end
        until_the_end = True
        request_exit()

    for number in previous:
        signal.signal(number, on_signal)
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, signal.SIG_IGN if until_the_end else handler)


@contextmanager
def ros_process(simulation: bool, arguments: list[str] | None = None) -> Iterator[Process]:
    """Start ROS with these arguments, or as the whole program with its own, and end it in order."""
    _exits.clear()
    with _signals_request_exit(until_the_end=arguments is None), ExitStack() as cleanup:
        context = Context()
        try:
            # Only our own context is kept from the network, and not that of a robot's environment.
            with discovery_range(simulation_range() if simulation else None):
                no_handlers = SignalHandlerOptions.NO
                rclpy.init(args=arguments, context=context, signal_handler_options=no_handlers)
        except (rclpy_implementation.RCLError, rclpy_implementation.UnknownROSArgsError) as error:
            _check_parameter_files(arguments or sys.argv)
            cause = re.sub(r', at \S+:\d+', '', str(error))  # Places in ROS's own source.
            raise InputError(f'cannot start ROS: {cause}') from error
        cleanup.callback(context.shutdown)
        yield Process(cleanup, context, arguments or [])


def _check_parameter_files(arguments: Sequence[str]) -> None:
    """Name what is wrong with a file's YAML, of which ROS says only that it does not parse."""
    from clrl_ros.nodes.startup.parameter_file import parameter_files
    from clrl_ros.yaml_file import read_yaml

    for path in parameter_files(arguments):
        read_yaml(path, None)


def run_node(
    make_node: Callable[..., Node], simulation: bool = False, in_control: bool = False
) -> int:
    """Be the `main` of a node's executable, and return its exit code.

    A node that is `in_control` of a robot waits for no terminal, and writes no log file.
    """
    try:
        with ExitStack() as streams:
            if in_control:
                sys.argv += ['--ros-args', '--disable-external-lib-logs']
                streams.enter_context(never_blocking(1))
                streams.enter_context(never_blocking(2))
            with ros_process(simulation) as process:
                when_parent_ends(request_exit)
                process.add(make_node(context=process.context))
                process.spin()
    except (InputError, OSError) as error:
        print(f'[ERROR] {error}', file=sys.stderr)
        return REFUSED
    return 0
