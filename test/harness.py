"""Real nodes in real processes on a private ROS domain, and a node of the test's own."""

import fcntl
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import rclpy
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from clrl_ros import load_learner
from clrl_ros.nodes.startup.environment import REFUSED
from clrl_ros.nodes.topics.messages import RELIABLE

PATIENCE = 60.0
"""Seconds after which a wait fails. Passing tests never wait this long."""

_DOMAINS = range(55, 102)
_OWN_GROUP = {'process_group': 0} if sys.version_info >= (3, 11) else {'start_new_session': True}


def values_of(message):
    """The keys and values of a DiagnosticArray's first status."""
    return {pair.key: pair.value for pair in message.status[0].values}


def seconds_of(message):
    """A message's stamp."""
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9


def node_command(executable, namespace='', **parameters):
    """The command line that runs one of the package's nodes."""
    command = [sys.executable, '-m', f'clrl_ros.nodes.{executable}', '--ros-args']
    for name, value in parameters.items():
        command += ['-p', f'{name}:={json.dumps(value, default=str, ensure_ascii=False)}']
    return command + ['-r', f'__ns:=/{namespace}'] * bool(namespace)


class Process(subprocess.Popen):
    """A process in a process group of its own, whose output goes to a file."""

    def __init__(self, command, log, **options):
        self.log = log
        with log.open('wb') as file:
            streams = {'stdin': subprocess.DEVNULL, 'stdout': file, 'stderr': file}
            super().__init__(command, **_OWN_GROUP, **streams | options)

    @property
    def output(self):
        return self.log.read_text(errors='replace')

    def descendants(self):
        return psutil.Process(self.pid).children(recursive=True)

    def megabytes(self, figure='VmRSS', children=False):
        """Resident memory, or with `VmHWM` its peak."""
        pids = [self.pid, *(child.pid for child in self.descendants() if children)]
        reports = [Path(f'/proc/{pid}/status').read_text() for pid in pids]
        return round(sum(int(text.split(f'{figure}:')[1].split()[0]) for text in reports) / 1024)

    def stop(self, number=signal.SIGINT):
        """Send a signal, and return the exit code."""
        self.send_signal(number)
        return self.wait(PATIENCE)

    def assert_refused(self, *causes):
        """Check that it ends by itself, with a message that holds each cause."""
        assert self.wait(PATIENCE) == REFUSED, self.output
        assert all(cause in self.output for cause in causes), self.output
        assert 'Traceback' not in self.output

    def end(self):
        """End the process and its children, gently first: a killed node litters /dev/shm."""
        self.send_signal(signal.SIGCONT)
        self.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            self.wait(10)
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self.wait()


class Ros(ExitStack):
    """`node` is the test's own; its callbacks run while `wait_until` or `spin_for` does."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.processes = Path(folder), []
        domain = self._claim_domain()
        self.environment = {
            'ROS_DOMAIN_ID': str(domain),
            'ROS_AUTOMATIC_DISCOVERY_RANGE': 'LOCALHOST',
            'CLRL_RUNS': str(self.folder / 'runs'),
            'ROS_STATIC_PEERS': '',
            'ROS_HOME': str(self.folder / 'ros_home'),
        }
        os.environ.update(self.environment)
        context = rclpy.Context()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        self.callback(context.shutdown)
        self.node = rclpy.create_node('test', context=context)
        self.callback(self.node.destroy_node)
        self.executor = SingleThreadedExecutor(context=context)
        self.callback(self.executor.shutdown)
        self.executor.add_node(self.node)

    def start(self, executable, namespace='', **parameters):
        """Start one of the package's nodes."""
        return self.run(*node_command(executable, namespace, **parameters))

    def run(self, *command, **options):
        """Start any command, in the test's folder."""
        log = self.folder / f'process{len(self.processes)}.log'
        process = Process(list(map(str, command)), log, cwd=self.folder, **options)
        self.processes.append(process)
        self.callback(process.end)
        return process

    def listen(self, topic, kind, qos=RELIABLE):
        """The list to which a topic's messages are added."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def publisher(self, topic, kind, qos=RELIABLE, subscribers=1):
        """A publisher, once that many subscribers have matched it."""
        publisher = self.node.create_publisher(kind, topic, qos)
        self.wait_until(lambda: publisher.get_subscription_count() >= subscribers)
        return publisher

    def call(self, service, kind, **request):
        """Call a service, once it is there, and return its response."""
        client = self.node.create_client(kind, service)
        self.wait_until(client.service_is_ready)
        future = client.call_async(kind.Request(**request))
        self.wait_until(future.done)
        self.node.destroy_client(client)
        return future.result()

    def parameter_setter(self, node):
        """The function that sets a parameter of another node, once that node is there."""
        client = self.node.create_client(SetParameters, f'{node}/set_parameters')
        self.wait_until(client.service_is_ready)

        def set_parameter(name, value):
            parameters = [Parameter(name, value=value).to_parameter_msg()]
            future = client.call_async(SetParameters.Request(parameters=parameters))
            self.wait_until(future.done)
            return future.result().results[0]

        return set_parameter

    def set_parameter(self, node, name, value):
        """Set another node's parameter, and return the result."""
        return self.parameter_setter(node)(name, value)

    def saved(self, node='learner'):
        """Have a learner node save, and load what it saved."""
        response = self.call(f'{node}/save', Trigger)
        assert response.success, response.message
        return load_learner(response.message)

    def wait_until(self, condition, timeout=PATIENCE):
        """Spin until the condition gives a true value, and return that."""
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            crashed = any(p.poll() == 1 and 'Traceback' in p.output for p in self.processes)
            if crashed or time.monotonic() > deadline:
                logs = [f'--- {p.args}\n{p.output[-3000:]}' for p in self.processes]
                cause = 'a process crashed' if crashed else f'still false after {timeout} s'
                raise AssertionError('\n'.join([cause, *logs]))
            self.executor.spin_once(0.02)
        return result

    def spin_for(self, seconds):
        """Spin for a time, to show that something does not happen."""
        deadline = time.monotonic() + seconds
        self.wait_until(lambda: time.monotonic() > deadline, seconds + PATIENCE)

    def _claim_domain(self):
        for domain in _DOMAINS:
            path = Path(tempfile.gettempdir()) / f'clrl_ros_domain_{os.getuid()}_{domain}.lock'
            lock = self.enter_context(path.open('w'))
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return domain
        raise RuntimeError('every test domain is in use')
