"""The hexapod's dimensions, its MuJoCo model and the inverse kinematics of its legs.

The body frame follows REP 103: x is forward, y left and z up. Lengths are in metres. With every
joint at 0 the robot stands, femurs level and tibias upright. On both sides a positive hip moves the
foot forward, a positive lift raises it and a positive knee moves it outward.
"""

import numpy as np
from numpy.typing import NDArray

LEGS = ('lf', 'lm', 'lr', 'rf', 'rm', 'rr')
JOINTS = tuple(f'{leg}_{joint}' for leg in LEGS for joint in ('hip', 'lift', 'knee'))
TRIPOD = np.array([True, False, True, False, True, False])
"""The legs of one tripod; the other three make the other."""

BODY_SIZE = (0.30, 0.14, 0.06)
COXA, FEMUR, TIBIA, FOOT_RADIUS = 0.04, 0.08, 0.08, 0.01
STANDING_HEIGHT = TIBIA + FOOT_RADIUS
SIDES = np.array([1.0, 1.0, 1.0, -1.0, -1.0, -1.0])
HIPS = np.column_stack([[0.13, 0.0, -0.13] * 2, SIDES * ([0.07, 0.09, 0.07] * 2)])
STANDING_FEET = HIPS + np.outer(SIDES, [0.0, COXA + FEMUR])

SERVO_TORQUE = 1.5
"""N m: a hobby servo."""
TIMESTEP = 0.005


def model_xml() -> str:
    """Return the MJCF model. Only the feet and the body collide, and only with the floor."""
    half_size = ' '.join(str(length / 2) for length in BODY_SIZE)
    legs = ''.join(map(_leg_xml, LEGS, HIPS, SIDES))
    servos = ''.join(f'<position joint="{joint}" inheritrange="1"/>' for joint in JOINTS)
    return f"""
    <mujoco model="hexapod">
      <compiler angle="radian"/>
      <option timestep="{TIMESTEP}" integrator="implicitfast" tolerance="1e-4"/>
      <default>
        <joint armature="0.004" damping="0.15"/>
        <geom contype="0" conaffinity="0" friction="0.8"/>
        <position kp="15" kv="0.15" forcerange="{-SERVO_TORQUE} {SERVO_TORQUE}"/>
      </default>
      <worldbody>
        <geom name="floor" type="plane" size="0 0 1" conaffinity="1"/>
        <body name="body" pos="0 0 {STANDING_HEIGHT}">
          <freejoint/>
          <geom name="body" type="box" size="{half_size}" mass="1.2" contype="1"/>
          <site name="imu"/>
          {legs}
        </body>
      </worldbody>
      <actuator>{servos}</actuator>
      <sensor><velocimeter site="imu"/><gyro site="imu"/><accelerometer site="imu"/></sensor>
    </mujoco>"""


def _leg_xml(leg: str, hip: NDArray[np.float64], side: float) -> str:
    coxa, femur, tibia = f'0 {side * COXA} 0', f'0 {side * FEMUR} 0', f'0 0 {-TIBIA}'
    link = 'type="capsule" size="0.008" mass="0.03"'
    return f"""
    <body name="{leg}_coxa" pos="{hip[0]} {hip[1]} 0">
      <joint name="{leg}_hip" axis="0 0 {-side}" range="-0.7 0.7"/>
      <geom {link} fromto="0 0 0 {coxa}"/>
      <body name="{leg}_femur" pos="{coxa}">
        <joint name="{leg}_lift" axis="{side} 0 0" range="-0.8 1.3"/>
        <geom {link} fromto="0 0 0 {femur}"/>
        <body name="{leg}_tibia" pos="{femur}">
          <joint name="{leg}_knee" axis="{side} 0 0" range="-1.3 1.3"/>
          <geom {link} fromto="0 0 0 {tibia}"/>
          <geom name="{leg}_foot" size="{FOOT_RADIUS}" pos="{tibia}" mass="0.005" contype="1"/>
        </body>
      </body>
    </body>"""


def joint_angles(shift: NDArray[np.float64], height: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the angles of `JOINTS` that move each foot from its standing place.

    `shift` holds each foot's (x, y) displacement and `height` how far it is raised.
    """
    forward, outward = shift[:, 0], COXA + FEMUR + SIDES * shift[:, 1]
    reach, drop = np.hypot(forward, outward) - COXA, TIBIA - height
    knee = np.arcsin((reach**2 + drop**2 - FEMUR**2 - TIBIA**2) / (2 * FEMUR * TIBIA))
    lift = np.arctan2(TIBIA * np.cos(knee), FEMUR + TIBIA * np.sin(knee)) - np.arctan2(drop, reach)
    return np.array([np.arctan2(forward, outward), lift, knee]).T.ravel()
