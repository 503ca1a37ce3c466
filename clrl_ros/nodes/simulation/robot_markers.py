"""Drawing simulated robots for RViz. All is in the world's frame, so no transforms are needed."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from visualization_msgs.msg import Marker

from clrl_ros.robot.message_types import build_message
from clrl_ros.worlds.rover.camera import BALL_COLORS
from clrl_ros.worlds.rover.room import HALF_WIDTH, PILLAR_RADIUS
from clrl_ros.worlds.rover.sensors import pose
from clrl_ros.worlds.rover.simulation import RADIUS, RoverSimulation
from clrl_ros.worlds.simulated.balls import BALL_RADIUS, Balls
from clrl_ros.worlds.simulated.messages import WORLD_FRAME, vector

if TYPE_CHECKING:
    from clrl_ros.worlds.legged.simulation import LeggedSimulation

_BLUE, _RED, _ORANGE = (0.0, 0.45, 0.7), (0.8, 0.2, 0.1), (0.9, 0.6, 0.0)
_GREY, _WHITE = (0.5, 0.5, 0.5), (0.9, 0.9, 0.9)
_LINE = 0.01  # m


def legged_markers(robot: 'LeggedSimulation', size: Sequence[float] = ()) -> list[Marker]:
    """Return the body, red after a fall; the legs; and the feet, orange on the floor.

    With no `size`, the body reaches to the farthest hip.
    """
    physics, skeleton = robot.physics, robot.physics.skeleton()
    reach = max(np.linalg.norm(leg[0] - physics.position) for leg in skeleton)
    body = _marker(
        'body',
        Marker.CUBE,
        size or reach * np.array([2, 0.7, 0.4]),
        pose={
            'position': vector(physics.position),
            'orientation': vector(np.roll(physics.orientation, -1)),
        },
        color=_color(_RED if robot.body_contact else _BLUE),
    )
    links = np.vstack([np.repeat(leg, 2, axis=0)[1:-1] for leg in skeleton])
    legs = _marker(
        'legs', Marker.LINE_LIST, (_LINE, 0, 0), points=_points(links), color=_color(_WHITE)
    )
    colors = [_ORANGE if down else _GREY for down in physics.feet_touch()]
    return [body, legs, _spheres('feet', [leg[-1] for leg in skeleton], _LINE, colors)]


def ball_markers(balls: Balls, colors: Any = None) -> list[Marker]:
    """Return the balls; by default grey once caught, orange for the target, and white after it."""
    places = [(x, y, BALL_RADIUS) for x, y in balls.positions]
    if colors is None:
        colors = [_GREY] * (balls.stage - 1) + [_ORANGE] + [_WHITE] * len(places)
    return [_spheres('balls', places, BALL_RADIUS, colors[: len(places)])]


def rover_markers(rover: RoverSimulation) -> list[Marker]:
    """Return the base, red after a crash; its heading; the room; and the goal or the balls."""
    x, y = rover.position
    place, color = pose(x, y, rover.yaw), _color(_RED if rover.is_touching else _BLUE)
    corners = _points(
        HALF_WIDTH * np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0], [1, 1, 0]])
    )
    markers = [
        _marker('body', Marker.CYLINDER, (2 * RADIUS, 2 * RADIUS, 0.1), pose=place, color=color),
        _marker('heading', Marker.ARROW, (0.25, 0.03, 0.03), pose=place, color=_color(_WHITE)),
        _marker('walls', Marker.LINE_STRIP, (_LINE, 0, 0), points=corners, color=_color(_WHITE)),
    ]
    if rover.has_balls:
        return markers + ball_markers(rover.balls, BALL_COLORS / 255)
    pillars = [(*pillar, 0) for pillar in rover.room.pillars]
    markers.append(_spheres('pillars', pillars, PILLAR_RADIUS, [_GREY] * len(pillars)))
    return [*markers, _spheres('goal', [(*rover.goal, 0)], BALL_RADIUS, [_ORANGE])]


def _spheres(name: str, places: Any, radius: float, colors: Iterable[Sequence[float]]) -> Marker:
    fields = {'points': _points(places), 'colors': list(map(_color, colors))}
    return _marker(name, Marker.SPHERE_LIST, [2 * radius] * 3, color=_color(_WHITE), **fields)


def _marker(name: str, shape: int, size: Iterable[float], **fields: Any) -> Marker:
    fields |= {'header': {'frame_id': WORLD_FRAME}, 'scale': dict(zip('xyz', size))}
    return build_message('visualization_msgs/msg/Marker', {'ns': name, 'type': shape, **fields})


def _points(places: Iterable[Sequence[float]]) -> list[dict[str, float]]:
    return [dict(zip('xyz', place)) for place in places]


def _color(color: Sequence[float]) -> dict[str, float]:
    return dict(zip('rgba', (*color, 1.0)))
