"""The hexapod's tasks without ROS: the robot file that the bridge reads, run on the physics."""

from collections.abc import Callable
from itertools import chain
from typing import Any, ClassVar

import numpy as np

from clrl_ros.errors import unknown
from clrl_ros.protocol.names import action_of
from clrl_ros.protocol.transition import Bits, Outcome
from clrl_ros.robot.file.commands import Command, Commands
from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.robot.task import RobotTask
from clrl_ros.robot.trajectory import JointPositions
from clrl_ros.share import config_file
from clrl_ros.worlds.legged import sketch
from clrl_ros.worlds.legged.anatomy import LEGS, TRIPOD
from clrl_ros.worlds.legged.sensors import SENSORS
from clrl_ros.worlds.legged.settings import HexapodSettings
from clrl_ros.worlds.legged.simulation import COMMAND_TOPICS, SENSOR_PERIOD, Simulation
from clrl_ros.worlds.legged.walking import TOP_SPEED
from clrl_ros.worlds.world import Policy, World


class HexapodWorld(World):
    """Plays the bridge's part. `on_reading` is called at each sensor period, for recordings."""

    settings_type = HexapodSettings
    robot_file: ClassVar[str]

    def __init__(self, settings: HexapodSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self.robot = load_robot(config_file(self.robot_file))
        for topic in self.robot.sensors:
            if topic not in SENSORS:
                raise unknown('sensor topic', topic, SENSORS, self.robot_file)
        for command in chain(self.robot.actions.stop, *self.robot.actions.commands):
            if command.topic not in COMMAND_TOPICS:
                raise unknown('command topic', command.topic, COMMAND_TOPICS, self.robot_file)
        self.schema = self.robot.schema
        self._task = RobotTask(self.robot)
        self._starts = self.rng.spawn(1)[0]
        self.simulation = Simulation(self._starts, settings.disabled_leg)
        self.on_reading: Callable[[], None] = lambda: None

    def reset(self) -> Outcome:
        """Start an episode; as behind the bridge, the robot first stands for one period."""
        self.simulation.reset()
        self._task.forget_surroundings()
        self._task.restart(self.simulation.time)
        return self._run_period(sent=self._task.commands)

    def step(self, action: int) -> Outcome:
        """Send an action's commands, and simulate one period."""
        self._task.apply(action, self.simulation.time)
        return self._run_period()

    def _run_period(self, sent: Commands | None = None) -> Outcome:
        simulation = self.simulation
        for _ in range(max(1, round(self.robot.period / SENSOR_PERIOD))):
            commands = self._task.commands
            for command in commands:
                if command.repeat or commands is not sent:
                    self._send(command)
            sent = commands
            simulation.advance()
            for topic in self.robot.sensors:
                self._task.receive(topic, SENSORS[topic].read(simulation), simulation.time)
            self.on_reading()
        return self._task.observe()

    def _send(self, command: Command) -> None:
        message = command.message
        if command.topic == 'cmd_vel':
            linear, angular = message.get('linear', {}), message.get('angular', {})
            self.simulation.walk(linear.get('x', 0), linear.get('y', 0), angular.get('z', 0))
        else:
            self.simulation.follow(self._hold(message) if command.hold else message)

    def _hold(self, message: dict[str, Any]) -> dict[str, Any]:
        positions, now = JointPositions(), self.simulation.time
        positions.add(SENSORS['joint_states'].read(self.simulation), now)
        return positions.hold(message['joint_names'], now) or message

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


class HexapodGait(HexapodWorld):
    """Learn to walk. The reward follows the body's heading, but `speed` is along x alone."""

    robot_file = 'hexapod_gait.yaml'
    evaluation_episodes = 10

    def references(self) -> dict[str, Policy]:
        """Random actions, and the alternating tripod."""
        return {**super().references(), 'tripod': self._tripod}

    def render(self) -> str:
        """Show the legs from above."""
        return sketch.legs(self.simulation)

    def evaluate(self, policy: Policy, episodes: int | None = None) -> dict[str, float]:
        """Add `speed` and `tripod_speed` along x (m/s), `falls` an episode, and `gait_score`.

        The score is the share of the tripod's speed, or 0 if the robot fell.
        """
        figures = self._from_the_same_starts(
            episodes,
            lambda: self._walk(policy),
            lambda: {'tripod_speed': self._walk(self._tripod)['speed']},
        )
        walks = not figures['falls'] and figures['tripod_speed'] > 0
        return {**figures, 'gait_score': figures['speed'] / figures['tripod_speed'] if walks else 0}

    def _walk(self, policy: Policy) -> dict[str, float]:
        steps, total, _ = self.play(policy)
        speed = self.simulation.physics.position[0] / (steps * self.robot.period)
        falls = self.simulation.falls
        return {'mean_steps': steps, 'mean_return': total, 'speed': speed, 'falls': falls}

    def _tripod(self, features: Bits, legal: Bits | None) -> int:
        hips = self.simulation.physics.angles[::3]
        swinging = TRIPOD if hips[TRIPOD].sum() < hips[~TRIPOD].sum() else ~TRIPOD
        parts = [f'{leg}={"swing" if swings else "push"}' for leg, swings in zip(LEGS, swinging)]
        return self.schema.action_index[action_of(parts)]


class HexapodChase(HexapodWorld):
    """Catch three balls in order."""

    robot_file = 'hexapod_chase.yaml'
    evaluation_episodes = 50

    def render(self) -> str:
        """Show the arena from above."""
        return sketch.arena(self.simulation)

    def evaluate(self, policy: Policy, episodes: int | None = None) -> dict[str, float]:
        """Add the share of chases `completed`, their `seconds`, and the `scripted_seconds`."""
        return self._from_the_same_starts(episodes, lambda: self._chase(policy), self._script)

    def _chase(self, policy: Policy) -> dict[str, float]:
        steps, total, last = self.play(policy)
        return {
            'mean_steps': steps,
            'mean_return': total,
            'completed': last.terminated,
            'seconds': steps * self.robot.period,
        }

    def _script(self) -> dict[str, float]:
        """Head straight for the target at top speed, in any direction, at the sensors' rate."""
        self.reset()
        simulation, physics = self.simulation, self.simulation.physics
        balls, started = simulation.balls, simulation.time
        allowed = (self.robot.episode.steps or np.inf) * self.robot.period
        while not balls.all_caught and simulation.time - started < allowed:
            x, y = balls.seen_from(physics.position[:2], physics.yaw)[balls.stage - 1]
            bearing = np.arctan2(y, x)
            simulation.walk(TOP_SPEED * np.cos(bearing), TOP_SPEED * np.sin(bearing), 0.0)
            simulation.advance()
        return {'scripted_seconds': simulation.time - started}
