"""The hexapod's body in MuJoCo: servo targets go in, and what its sensors read comes out."""

import numpy as np
from numpy.typing import NDArray

from clrl_ros.errors import import_extra
from clrl_ros.worlds.legged.anatomy import (
    FOOT_RADIUS,
    JOINTS,
    LEGS,
    SERVO_TORQUE,
    TIMESTEP,
    model_xml,
)

mujoco = import_extra('mujoco')

SERVO_PERIOD = 0.02
"""Seconds between two servo targets."""

_SWITCH_TRAVEL = 0.002  # m; without it, a foot that slips reads as making and losing contact


class Physics:
    """Eighteen position servos of limited torque under a free body on a flat floor."""

    def __init__(self) -> None:
        self._model = mujoco.MjModel.from_xml_string(model_xml())
        self._data = mujoco.MjData(self._model)
        self._body = self._model.geom('body').id
        self._feet = [self._model.geom(f'{leg}_foot').id for leg in LEGS]
        self._links = [
            [self._model.body(f'{leg}_{link}').id for link in ('coxa', 'femur', 'tibia')]
            for leg in LEGS
        ]
        # Live views of the simulation's state.
        self.targets: NDArray[np.float64] = self._data.ctrl
        self.position, self.orientation, self.angles = np.split(self._data.qpos, [3, 7])
        self.joint_speeds: NDArray[np.float64] = self._data.qvel[6:]
        self.torques: NDArray[np.float64] = self._data.actuator_force
        self.velocity, self.rotation_rate, self.acceleration = np.split(self._data.sensordata, 3)

    def stand(self, angles: NDArray[np.float64], settling: float = 0.2) -> None:
        """Put the robot on the origin, facing along x, and give it seconds to settle."""
        mujoco.mj_resetData(self._model, self._data)
        self.angles[:] = self.targets[:] = angles
        mujoco.mj_forward(self._model, self._data)
        mujoco.mj_step(self._model, self._data, round(settling / TIMESTEP))

    def advance(self) -> None:
        """Simulate one servo period."""
        mujoco.mj_step(self._model, self._data, round(SERVO_PERIOD / TIMESTEP))

    def disable(self, leg: str) -> None:
        """Cut the power of a leg, which then hangs limp, and power the others; `none` is no leg."""
        torque = [0.0 if joint.startswith(f'{leg}_') else SERVO_TORQUE for joint in JOINTS]
        self._model.actuator_forcerange[:] = np.outer(torque, [-1, 1])

    @property
    def yaw(self) -> float:
        """The heading in radians, anticlockwise from the x axis."""
        w, x, y, z = self.orientation.tolist()
        return float(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))

    def body_touches(self) -> bool:
        """Return whether the body itself is on the floor."""
        return self._body in self._data.contact.geom2.tolist()

    def feet_touch(self) -> list[bool]:
        """Return, for each of `LEGS`, whether the switch in its foot is pressed."""
        heights = self._data.geom_xpos[self._feet, 2]
        return (heights < FOOT_RADIUS + _SWITCH_TRAVEL).tolist()

    def skeleton(self) -> NDArray[np.float64]:
        """Return the places of each leg's hip, lift, knee and foot, with shape (6, 4, 3)."""
        feet = self._data.geom_xpos[self._feet]
        return np.concatenate([self._data.xpos[self._links], feet[:, None]], axis=1)
