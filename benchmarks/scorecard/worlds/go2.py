"""A Unitree Go2 in MuJoCo, from the maker's URDF in the package example-robot-data."""

import math
from functools import cache
from importlib.metadata import files
from itertools import product
from xml.etree import ElementTree

import mujoco
import numpy as np

from clrl_ros import Schema
from clrl_ros.protocol.names import action_of
from clrl_ros.protocol.transition import Outcome
from clrl_ros.settings import Settings
from clrl_ros.worlds.world import World

LEGS = ('FL', 'FR', 'RL', 'RR')
JOINTS = [f'{leg}_{joint}_joint' for leg in LEGS for joint in ('hip', 'thigh', 'calf')]
STRIDES = {'short': 0.05, 'long': 0.09}  # m ahead of or behind the hip
PERIOD = 0.2  # s
MAX_STEPS = 50
HEIGHT = 0.29  # m from a standing foot up to its hip
LIFT = 0.12  # m, at the top of a swing
WAYPOINTS = 10  # servo targets in a step
TIMESTEP = 0.004  # s
CHOICES = list(product(*[('push', 'swing')] * len(LEGS), STRIDES))
TROT = [('swing', 'push', 'push', 'swing', 'long'), ('push', 'swing', 'swing', 'push', 'long')]


@cache
def _model():
    """The robot on a plane, with a position servo at each joint. Only the plane collides."""
    urdf = next(file for file in files('example-robot-data') if file.name == 'go2.urdf')
    robot = ElementTree.parse(urdf.locate()).getroot()
    for parent in list(robot.iter()):
        parent[:] = [
            item for item in parent if item.tag not in ('visual', 'gazebo', 'transmission')
        ]
    for mesh in robot.iter('mesh'):
        share = f'{urdf.locate().parents[4]}/'
        mesh.set('filename', mesh.get('filename').replace('package://', share))
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, 'unicode'))
    spec.worldbody.first_body().add_freejoint()
    for geom in spec.geoms:
        geom.conaffinity = 0
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], conaffinity=1)
    for joint in JOINTS:
        spec.joint(joint).armature = 0.02
        servo = spec.add_actuator(target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=100, kv=1.5)
    spec.option.timestep = TIMESTEP
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    return spec.compile()


class Go2(World):
    """In each step every leg swings forward or pushes back. A metre pays 1, and a fall -0.2."""

    schema = Schema(
        [],
        [action_of(map('{}={}'.format, [*LEGS, 'stride'], choice)) for choice in CHOICES],
        readings=[*(f'{leg}.foot' for leg in LEGS), 'body.roll', 'body.pitch'],
    )

    def __init__(self, seed):
        super().__init__(Settings(), seed)
        self.model = _model()
        self.data = mujoco.MjData(self.model)
        self._joints = [self.model.joint(joint).qposadr[0] for joint in JOINTS]
        self._link = -self.model.body('FL_calf').pos[2]

    def reset(self):
        mujoco.mj_resetData(self.model, self.data)
        self.feet = self.rng.uniform(-0.03, 0.03, len(LEGS))
        self.steps = 0
        self.data.ctrl[:] = self._joint_angles(self.feet, HEIGHT)
        self.data.qpos[self._joints] = self.data.ctrl
        self.data.qpos[2] = HEIGHT + 0.03
        mujoco.mj_step(self.model, self.data, 75)
        return Outcome(self._sense())

    def step(self, action):
        *moves, stride = CHOICES[action]
        swinging = np.array(moves) == 'swing'
        targets = np.where(swinging, 1, -1) * STRIDES[stride]
        start = self.data.qpos[:2].copy()
        forward = self.data.xmat[1].reshape(3, 3)[:2, 0].copy()
        for phase in np.arange(1, WAYPOINTS + 1) / WAYPOINTS:
            ahead = self.feet + phase * (targets - self.feet)
            below = HEIGHT - swinging * LIFT * math.sin(math.pi * phase)
            self.data.ctrl[:] = self._joint_angles(ahead, below)
            mujoco.mj_step(self.model, self.data, round(PERIOD / WAYPOINTS / TIMESTEP))
        self.feet = targets
        self.steps += 1
        readings = self._sense()
        fell = bool(np.abs(readings[-2:]).max() > 0.7 or self.data.qpos[2] < 0.15)
        progress = (self.data.qpos[:2] - start) @ forward / np.linalg.norm(forward)
        return Outcome(readings, progress - 0.2 * fell, fell, not fell and self.steps >= MAX_STEPS)

    def references(self):
        """Random actions, and a trot."""
        return {**super().references(), 'trot': lambda *_: CHOICES.index(TROT[self.steps % 2])}

    def evaluate(self, policy, episodes=None):
        """Add `speed`: the return over the seconds of a whole episode, so a fall lowers it."""
        figures = super().evaluate(policy, episodes)
        return {**figures, 'speed': figures['mean_return'] / (MAX_STEPS * PERIOD)}

    def _joint_angles(self, ahead, below):
        """Inverse kinematics of legs with two equal links, for feet placed from their hips."""
        half_bend = np.arccos(np.hypot(ahead, below) / (2 * self._link))
        thigh = half_bend - np.arctan2(ahead, below)
        return np.column_stack([np.zeros(len(LEGS)), thigh, -2 * half_bend]).ravel()

    def _sense(self):
        _, thigh, calf = self.data.qpos[self._joints].reshape(-1, 3).T
        feet = -self._link * (np.sin(thigh) + np.sin(thigh + calf))
        up = self.data.xmat[1].reshape(3, 3)[2]
        return np.array([*feet, math.atan2(up[1], up[2]), -math.asin(up[0])])
