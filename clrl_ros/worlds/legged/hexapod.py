"""The hexapod in the legged simulator, with its own walking controller and three balls."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from clrl_ros.errors import InputError
from clrl_ros.protocol.transition import Floats
from clrl_ros.robot.trajectory import TRAJECTORY
from clrl_ros.worlds.legged.anatomy import JOINTS, LEGS, model_xml
from clrl_ros.worlds.legged.physics import Physics, mujoco
from clrl_ros.worlds.legged.sensors import BALL_SENSORS, BODY_SENSORS
from clrl_ros.worlds.legged.simulation import LeggedSimulation
from clrl_ros.worlds.legged.sketch import hexapod_legs
from clrl_ros.worlds.legged.walking import Walker
from clrl_ros.worlds.simulated.balls import ARENA_HALF_WIDTH, Balls
from clrl_ros.worlds.simulated.simulator import TICK
from clrl_ros.worlds.simulated.sketch import from_above

_START_HIP_RANGE = 0.4


class HexapodSimulation(LeggedSimulation):
    """The newest command decides which controller drives the servos."""

    commands = {'cmd_vel': 'geometry_msgs/msg/Twist', 'joint_trajectory': TRAJECTORY}

    def __init__(
        self, random: np.random.Generator, disabled_leg: str = 'none', has_balls: bool = True
    ) -> None:
        stance = np.zeros(len(JOINTS))
        physics = Physics(mujoco.MjModel.from_xml_string(model_xml()), stance)
        physics.disable(disabled_leg)
        self.has_balls = has_balls
        self.sensors = BODY_SENSORS | BALL_SENSORS if has_balls else BODY_SENSORS
        super().__init__(physics, stance, random)

    def command(self, topic: str, message: Mapping[str, Any]) -> None:
        """Walk, or follow a trajectory."""
        if topic == 'cmd_vel':
            linear, angular = message.get('linear', {}), message.get('angular', {})
            self.walk(linear.get('x', 0), linear.get('y', 0), angular.get('z', 0))
        else:
            self.follow(message)

    def walk(self, x: float, y: float, turn_rate: float) -> None:
        """Walk at a velocity in the body frame. A zero velocity interrupts no trajectory."""
        if not math.isfinite(math.hypot(x, y, turn_rate)):
            raise InputError(f'a velocity must be finite, not {x}, {y}, {turn_rate}')
        if not isinstance(walker := self._controller, Walker):
            if not (x or y or turn_rate):
                return
            walker = self._controller = Walker(self.physics.yaw)
        walker.command(x, y, turn_rate)

    def render(self) -> str:
        """From above: the robot as `R` among the balls, or with no balls its legs."""
        if not self.has_balls:
            return hexapod_legs(self.physics, self.body_contact)
        marks = [*self.balls.marks(), ('R', self.physics.position[:2])]
        return from_above(marks, ARENA_HALF_WIDTH, 13)

    def _start_angles(self) -> Floats:
        angles = np.zeros(len(JOINTS))
        angles[::3] = self._random.uniform(-_START_HIP_RANGE, _START_HIP_RANGE, len(LEGS))
        return angles

    def _start(self) -> None:
        super()._start()
        # With a stream of their own, the balls do not depend on the length of earlier episodes.
        self.balls = Balls(np.random.default_rng(self._random.integers(2**63)))

    def _move(self) -> None:
        super()._move()
        self.balls.advance(TICK, self.physics.position[:2])
