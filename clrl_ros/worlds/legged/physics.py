"""A legged body in MuJoCo: servo targets go in, and what its sensors read comes out."""

from typing import Any

import numpy as np

from clrl_ros.errors import import_extra
from clrl_ros.protocol.transition import Floats

mujoco = import_extra('mujoco')

SERVO_PERIOD = 0.02
"""Seconds between two servo targets."""

_SWITCH_TRAVEL = 0.002  # m; without it, a foot that slips reads as making and losing contact
_TRUNK = 1  # MuJoCo's body 0 is the world.


class Physics:
    """Position servos of limited torque under a free body on a flat floor.

    The model has a geom `floor`, a servo for each joint in the joints' order, and as its sensors
    a velocimeter, a gyro and an accelerometer. A foot is the lowest part of a leg's last link.
    """

    def __init__(self, model: Any, stance: Floats) -> None:
        self._model, self._data = model, mujoco.MjData(model)
        self.joints = tuple(model.joint(joint).name for joint in range(1, model.njnt))
        self._floor = model.geom('floor').id
        self._torque_limits = model.actuator_forcerange.copy()
        # Live views of the simulation's state.
        self.targets: Floats = self._data.ctrl
        self.position, self.orientation, self.angles = np.split(self._data.qpos, [3, 7])
        self.joint_speeds: Floats = self._data.qvel[6:]
        self.torques: Floats = self._data.actuator_force
        self.velocity, self.rotation_rate, self.acceleration = np.split(self._data.sensordata, 3)
        self.angles[:] = stance
        mujoco.mj_kinematics(model, self._data)
        self._trunk = set(np.flatnonzero(model.body_weldid[model.geom_bodyid] == _TRUNK).tolist())
        self._legs = [
            self._links_to(b) for b in range(2, model.nbody) if b not in model.body_parentid
        ]
        self._feet = [self._lowest(leg) for leg in self._legs]

    def set_down(self) -> None:
        """From now on, start at the height at which the stance just touches the floor."""
        geoms = (geom for geom in range(self._model.ngeom) if geom != self._floor)
        self._model.qpos0[2] -= min(map(self._height, geoms))

    def stand(self, angles: Floats, settling: float = 0.2) -> None:
        """Put the robot on the origin, facing along x, and give it seconds to settle."""
        mujoco.mj_resetData(self._model, self._data)
        self.angles[:] = self.targets[:] = angles
        mujoco.mj_forward(self._model, self._data)
        mujoco.mj_step(self._model, self._data, round(settling / self._model.opt.timestep))

    def advance(self) -> None:
        """Simulate one servo period."""
        mujoco.mj_step(self._model, self._data, round(SERVO_PERIOD / self._model.opt.timestep))

    def disable(self, leg: str) -> None:
        """Cut the power of a leg, which then hangs limp, and power the others; `none` is no leg."""
        has_power = [[not joint.startswith(f'{leg}_')] for joint in self.joints]
        self._model.actuator_forcerange[:] = self._torque_limits * has_power

    @property
    def yaw(self) -> float:
        """The heading in radians, anticlockwise from the x axis."""
        w, x, y, z = self.orientation.tolist()
        return float(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))

    def body_touches(self) -> bool:
        """Return whether the body itself is on the floor."""
        return not self._trunk.isdisjoint(self._data.contact.geom2.tolist())

    def feet_touch(self) -> list[bool]:
        """Return, for each leg, whether the switch in its foot is pressed."""
        return [self._height(foot) < _SWITCH_TRAVEL for foot in self._feet]

    def skeleton(self) -> list[Floats]:
        """Return, for each leg, the places of its joints and then of its foot."""
        data = self._data
        return [
            np.vstack([data.xpos[leg], data.geom_xpos[f]]) for leg, f in zip(self._legs, self._feet)
        ]

    def _height(self, geom: int) -> float:
        return float(mujoco.mj_geomDistance(self._model, self._data, self._floor, geom, 1e3, None))

    def _links_to(self, body: int) -> list[int]:
        return [*self._links_to(self._model.body_parentid[body]), body] if body > _TRUNK else []

    def _lowest(self, leg: list[int]) -> int:
        """The lowest geom of the last link that has any."""
        owners = self._model.geom_bodyid
        link = next((link for link in reversed(leg) if link in owners), _TRUNK)
        return min(np.flatnonzero(owners == link).tolist(), key=self._height, default=self._floor)
