"""A robot file's task without ROS: what the bridge does, run straight on a simulator."""

from abc import abstractmethod
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from clrl_ros.errors import InputError, unknown
from clrl_ros.protocol.transition import Outcome
from clrl_ros.robot.file.commands import Command, Commands
from clrl_ros.robot.file.episode import ServiceCall
from clrl_ros.robot.file.robot_file import Robot, load_robot
from clrl_ros.robot.file.source import wrong_type
from clrl_ros.robot.task import RobotTask
from clrl_ros.robot.trajectory import JointPositions
from clrl_ros.share import config_file
from clrl_ros.worlds.simulated.simulator import TICK, RobotSimulator
from clrl_ros.worlds.world import World

_ENDLESS_PLAY = 1_000  # steps
_TRIES = 20  # at a start from which an episode can begin


class RobotWorld(World):
    """`on_reading` is called at each of the simulator's ticks, for recordings."""

    robot_file: ClassVar[str] = ''
    """The name of the task's file in config/, if it has one."""
    has_balls: ClassVar[bool] = False
    robot: Robot

    def __init__(self, settings: Any, seed: int) -> None:
        super().__init__(settings, seed)
        path = self.file_of(settings.robot)
        self.robot = robot = load_robot(path)
        self.schema, self.longest_play = robot.schema, robot.episode.steps or _ENDLESS_PLAY
        self._task = RobotTask(robot)
        self._starts = self.rng.spawn(1)[0]
        self.simulation: Any = self._make_simulator(self._starts)
        self._topics = list(dict.fromkeys([*robot.sensors, *sorted(robot.rewards.summed_topics)]))
        self._check_names(path.name)
        self._reset: ServiceCall | str = 'person'
        self.on_reading: Callable[[], None] = lambda: None

    @classmethod
    def file_of(cls, given: str) -> Path:
        """The robot file that a user has given, or else the task's."""
        if not (given or cls.robot_file):
            raise InputError('this task needs a robot file; give it as the setting robot')
        return Path(given).expanduser() if given else config_file(cls.robot_file)

    def reset(self) -> Outcome:
        """Start an episode; as behind the bridge, the robot first stands for one period."""
        for _ in range(_TRIES):
            reset, self._reset = self._reset, 'person'
            if reset != 'none':
                self.simulation.services[getattr(reset, 'name', 'reset')]()
                self._task.forget_surroundings()
            self._task.restart(self.simulation.time)
            is_at_rest = reset == 'person' or getattr(reset, 'name', '') == 'reset'
            outcome = self._run_period(sent=self._task.commands if is_at_rest else None)
            if not outcome.ended:
                return outcome
        raise InputError('no episode can start: an ending is on, or guards forbid every action')

    def step(self, action: int) -> Outcome:
        """Send an action's commands, and simulate one period."""
        self._task.apply(action, self.simulation.time)
        outcome = self._run_period()
        if outcome.ended and outcome.can_act:
            self._reset = self.robot.episode.resets[outcome.result]
        return outcome

    def guards(self) -> dict[str, list[str]]:
        """Those of the robot file."""
        return self.robot.actions.forbidden_by()

    def render(self) -> str:
        """The simulator's own drawing."""
        return str(self.simulation.render())

    @abstractmethod
    def _make_simulator(self, random: np.random.Generator) -> RobotSimulator: ...

    def _check_names(self, file: str) -> None:
        robot, simulation = self.robot, self.simulation
        commands = chain(robot.actions.stop, *robot.actions.commands)
        sensors = {topic: sensor.type for topic, sensor in simulation.sensors.items()}
        for kind, topics, types in (
            ('sensor topic', self._topics, sensors),
            ('command topic', dict.fromkeys(c.topic for c in commands), simulation.commands),
        ):
            for topic in topics:
                if topic not in types:
                    raise unknown(kind, topic, types, file)
                if types[topic] != (wanted := robot.topics[topic]).name:
                    raise InputError(wrong_type(topic, wanted, types[topic], 'the simulator'))
        for reset in robot.episode.resets.values():
            if isinstance(reset, ServiceCall) and reset.name not in simulation.services:
                raise unknown('service', reset.name, simulation.services, file)

    def _run_period(self, sent: Commands | None = None) -> Outcome:
        """A robot that guards leave no action would stand for good, so its episode is cut."""
        simulation, task, robot = self.simulation, self._task, self.robot
        for tick in range(1, round((robot.period + robot.timeout) / TICK) + 2):
            commands = task.commands
            for command in commands:
                if command.repeat or commands is not sent:
                    self._send(command)
            sent = commands
            simulation.advance()
            for topic, message in simulation.readings(self._topics):
                task.receive(topic, message, simulation.time)
            self.on_reading()
            if tick >= round(robot.period / TICK) and not task.awaited():
                break
        outcome = task.observe()
        is_stuck = not (outcome.ended or outcome.can_act)
        return outcome._replace(truncated=True) if is_stuck else outcome

    def _send(self, command: Command) -> None:
        simulation, message = self.simulation, command.message
        if command.hold:
            positions = JointPositions()
            positions.add(simulation.sensors[command.hold].read(simulation), simulation.time)
            message = positions.hold(message['joint_names'], simulation.time) or message
        simulation.command(command.topic, message)

    def _from_the_same_starts(
        self, episodes: int | None, *runs: Callable[[], dict[str, float]]
    ) -> dict[str, float]:
        """Repeat each run over one series of episodes, and return the means of their figures."""
        starts = self._starts.bit_generator.state
        means: dict[str, float] = {}
        for run in runs:
            self._starts.bit_generator.state = starts
            played = [run() for _ in range(episodes or self.evaluation_episodes)]
            means |= {name: float(np.mean([one[name] for one in played])) for name in played[0]}
        return means
