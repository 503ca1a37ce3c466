"""Drawing a simulated world for RViz, one metre to a cell."""

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from clrl_ros.worlds.chase import SIZE, STAGES, Chase
from clrl_ros.worlds.world import World

Color = tuple[float, float, float]
FRAME = 'map'
_ROBOT, _TARGET, _LATER = (0.0, 0.45, 0.7), (0.9, 0.6, 0.0), (0.95, 0.9, 0.25)
_IDLE, _TEXT = (0.5, 0.5, 0.5), (1.0, 1.0, 1.0)


def world_markers(world: World) -> MarkerArray:
    """The robot and the balls of a chase; any other world's own drawing, as text."""
    if not isinstance(world, Chase):
        text = _marker('text', 0, Marker.TEXT_VIEW_FACING, (0.0, 0.0, 0.0), _TEXT)
        text.text = world.render() or '(no drawing)'
        return MarkerArray(markers=[text])
    robot, *balls = (world.positions - (SIZE - 1) / 2).tolist()
    markers = [_marker('robot', 0, Marker.CUBE, (*robot, 0.4), _ROBOT)]
    for number, (x, y) in enumerate(balls, 1):
        waiting = _LATER if world.stage < number <= STAGES else _IDLE
        color = _TARGET if number == world.stage else waiting
        label = _marker('labels', number, Marker.TEXT_VIEW_FACING, (x, y, 1.2), _TEXT)
        label.text = str(number)
        markers += [_marker('balls', number, Marker.SPHERE, (x, y, 0.4), color), label]
    return MarkerArray(markers=markers)


def _marker(group: str, number: int, shape: int, at: tuple[float, ...], color: Color) -> Marker:
    marker = Marker(ns=group, id=number, type=shape, scale=Vector3(x=0.8, y=0.8, z=0.8))
    marker.header.frame_id = FRAME
    marker.pose.position = Point(x=at[0], y=at[1], z=at[2])
    marker.color = ColorRGBA(r=color[0], g=color[1], b=color[2], a=1.0)
    return marker
