"""Drawing the hexapod for RViz. Everything is in the world's frame, so no transforms are needed."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from visualization_msgs.msg import Marker

from clrl_ros.robot.message_types import build_message
from clrl_ros.worlds.legged.anatomy import BODY_SIZE, FOOT_RADIUS
from clrl_ros.worlds.legged.balls import BALL_RADIUS
from clrl_ros.worlds.legged.sensors import SENSORS, WORLD_FRAME
from clrl_ros.worlds.legged.simulation import Simulation

_BLUE, _RED, _ORANGE = (0.0, 0.45, 0.7), (0.8, 0.2, 0.1), (0.9, 0.6, 0.0)
_GREY, _WHITE = (0.5, 0.5, 0.5), (0.9, 0.9, 0.9)


def robot_markers(simulation: Simulation) -> list[Marker]:
    """Return the body, red after a fall; the legs; and the feet, orange on the floor."""
    skeleton = simulation.physics.skeleton()
    links = np.repeat(skeleton, [1, 2, 2, 1], axis=1).reshape(-1, 3)
    body = _marker(
        'body',
        Marker.CUBE,
        BODY_SIZE,
        pose=SENSORS['odom'].read(simulation).pose.pose,
        color=_color(_RED if simulation.body_contact else _BLUE),
    )
    legs = _marker(
        'legs', Marker.LINE_LIST, (FOOT_RADIUS, 0, 0), points=_points(links), color=_color(_WHITE)
    )
    colors = [_ORANGE if down else _GREY for down in simulation.physics.feet_touch()]
    return [body, legs, _spheres('feet', skeleton[:, -1], FOOT_RADIUS, colors)]


def ball_markers(simulation: Simulation) -> list[Marker]:
    """Return the balls: grey once caught, orange for the target, and white after it."""
    balls = simulation.balls
    places = [(x, y, BALL_RADIUS) for x, y in balls.positions]
    colors = [_GREY] * (balls.stage - 1) + [_ORANGE] + [_WHITE] * len(places)
    return [_spheres('balls', places, BALL_RADIUS, colors[: len(places)])]


def _spheres(name: str, places: Any, radius: float, colors: Iterable[Sequence[float]]) -> Marker:
    fields = {'points': _points(places), 'colors': list(map(_color, colors))}
    return _marker(name, Marker.SPHERE_LIST, [2 * radius] * 3, color=_color(_WHITE), **fields)


def _marker(name: str, shape: int, size: Sequence[float], **fields: Any) -> Marker:
    fields |= {'header': {'frame_id': WORLD_FRAME}, 'scale': dict(zip('xyz', size))}
    return build_message('visualization_msgs/msg/Marker', {'ns': name, 'type': shape, **fields})


def _points(places: Iterable[Sequence[float]]) -> list[dict[str, float]]:
    return [dict(zip('xyz', place)) for place in places]


def _color(color: Sequence[float]) -> dict[str, float]:
    return dict(zip('rgba', (*color, 1.0)))
