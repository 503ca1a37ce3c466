"""A MuJoCo model of a legged robot from its URDF, as `Physics` needs it."""

import math
import os
from fnmatch import fnmatchcase
from importlib.metadata import PackageNotFoundError, files
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from clrl_ros.errors import InputError, missing_extra, quoted, unknown
from clrl_ros.protocol.transition import Floats
from clrl_ros.worlds.legged.physics import Physics, mujoco
from clrl_ros.worlds.legged.settings import UrdfSettings

_GO2_STANCE = '*_thigh_joint=0.822 *_calf_joint=-1.644'  # The feet are 0.29 m below the hips.
_TIMESTEP = 0.004  # s
_ROTOR_INERTIA = 2e-4  # kg m^2 for each N m/rad of stiffness: a stronger servo has a heavier rotor
_LEAST_INERTIA = 1e-9  # kg m^2
_UNUSED = ('visual', 'gazebo', 'transmission', 'ros2_control')


def urdf_physics(settings: UrdfSettings) -> tuple[Physics, Floats]:
    """The robot on a floor, and the angles at which it stands."""
    path = Path(settings.urdf).expanduser().absolute() if settings.urdf else _go2_urdf()
    try:
        model = _model(_collision_model(path), settings)
    except (OSError, ElementTree.ParseError, ValueError) as error:
        raise InputError(f'cannot simulate {path}: {" ".join(str(error).split())}') from error
    stance = _stance(model, settings.stance or ('' if settings.urdf else _GO2_STANCE))
    physics = Physics(model, stance)
    physics.set_down()
    return physics, stance


def _go2_urdf() -> Path:
    try:
        found = files('example-robot-data') or []
    except PackageNotFoundError:
        found = []
    for file in found:
        if file.name == 'go2.urdf':
            return Path(str(file.locate()))
    raise missing_extra('example-robot-data')


def _collision_model(path: Path) -> str:
    """The URDF with only what the physics needs, and with the full paths of its meshes."""
    robot = ElementTree.parse(path).getroot()
    if robot.tag != 'robot' or any('xacro}' in item.tag for item in robot.iter()):
        raise InputError('it is not a plain URDF; make one from a xacro file with `xacro`')
    for parent in list(robot.iter()):
        parent[:] = [item for item in parent if item.tag not in _UNUSED]
    for mesh in robot.iter('mesh'):
        mesh.set('filename', str(_mesh_file(mesh.get('filename', ''), path)))
    for inertia in robot.iter('inertia'):
        _make_possible(inertia)
    options = {'strippath': 'false', 'fusestatic': 'true', 'balanceinertia': 'true'}
    for own in robot.findall('mujoco'):
        robot.remove(own)
    ElementTree.SubElement(ElementTree.SubElement(robot, 'mujoco'), 'compiler', options)
    return ElementTree.tostring(robot, 'unicode')


def _make_possible(inertia: ElementTree.Element) -> None:
    """Makers give dummy links an inertia that no body can have, which MuJoCo refuses."""
    names = [[f'i{min(a, b)}{max(a, b)}' for b in 'xyz'] for a in 'xyz']
    matrix = np.array([[float(inertia.get(name, 0)) for name in row] for row in names])
    if np.linalg.eigvalsh(matrix)[0] < _LEAST_INERTIA / 2:
        possible = np.diag(np.maximum(matrix.diagonal(), _LEAST_INERTIA))
        inertia.attrib.update(zip(sum(names, []), map(str, possible.ravel().tolist())))


def _mesh_file(name: str, urdf: Path) -> Path:
    """A package is looked for above the URDF, and in the sourced workspaces."""
    if not name.startswith('package://'):
        return urdf.parent / name.removeprefix('file://')
    prefixes = os.environ.get('AMENT_PREFIX_PATH', '').split(os.pathsep)
    for folder in [*urdf.parents, *(Path(prefix, 'share') for prefix in prefixes if prefix)]:
        if (file := folder / name.removeprefix('package://')).is_file():
            return file
    raise InputError(f'cannot find the mesh {name}; source the workspace of its package')


def _model(urdf: str, settings: UrdfSettings) -> Any:
    """Links collide only with the floor."""
    spec = mujoco.MjSpec.from_string(urdf)
    joints = [joint for joint in spec.joints if joint.type != mujoco.mjtJoint.mjJNT_FREE]
    if not joints or not spec.geoms:
        raise InputError('a legged robot needs joints that move, and links with a <collision>')
    trunk = spec.worldbody.first_body()
    if len(joints) == len(spec.joints):
        trunk.add_freejoint()
    for geom in spec.geoms:
        geom.conaffinity = 0
    plane = mujoco.mjtGeom.mjGEOM_PLANE
    spec.worldbody.add_geom(name='floor', type=plane, size=[0, 0, 1], conaffinity=1)
    trunk.add_site(name='imu')
    for name in ('VELOCIMETER', 'GYRO', 'ACCELEROMETER'):
        kind = getattr(mujoco.mjtSensor, f'mjSENS_{name}')
        spec.add_sensor(type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname='imu')
    for joint in joints:
        joint.armature = _ROTOR_INERTIA * settings.stiffness
    spec.option.timestep = _TIMESTEP
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    ordered = spec.copy().compile()
    for index in range(1, ordered.njnt):
        name = ordered.joint(index).name
        servo = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=settings.stiffness, kv=settings.damping)
    return spec.compile()


def _stance(model: Any, text: str) -> Floats:
    joints = [model.joint(index).name for index in range(1, model.njnt)]
    angles = np.zeros(len(joints))
    limits = np.where(model.jnt_limited[1:, None], model.jnt_range[1:], [-math.tau, math.tau])
    for item in text.replace(',', ' ').split():
        pattern, _, number = item.partition('=')
        chosen = [fnmatchcase(joint, pattern) for joint in joints]
        if not any(chosen):
            raise unknown('joint', pattern, joints, 'stance')
        try:
            angles[chosen] = float(number)
        except ValueError:
            raise InputError(f'expected joint=angle in stance, not {quoted(item)}') from None
        low, high = limits[chosen, 0].max(), limits[chosen, 1].min()
        if not low <= float(number) <= high:
            raise InputError(f'in stance, {pattern} must be from {low:.3g} to {high:.3g} rad')
    return np.clip(angles, *limits.T)
