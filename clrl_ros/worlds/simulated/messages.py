"""What a simulated robot publishes, as plain data with the fields of the ROS messages."""

from collections.abc import Iterable
from typing import Any

from clrl_ros.errors import InputError, listed

WORLD_FRAME, BODY_FRAME = 'odom', 'base_link'


class _NoSuchField(InputError, AttributeError):
    pass


class Message(dict[str, Any]):
    """Plain data whose fields can also be read as attributes, like those of a ROS message."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise _NoSuchField(
                f'the simulator gives no {name} here, only: {listed(self)}'
            ) from None


def stamp(seconds: float) -> Message:
    """A `Time`, to the millisecond."""
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return Message(sec=whole, nanosec=milliseconds * 10**6)


def header(seconds: float, frame: str = BODY_FRAME) -> Message:
    """A `Header`."""
    return Message(stamp=stamp(seconds), frame_id=frame)


def vector(values: Iterable[float]) -> Message:
    """A `Point` or a `Vector3`; with a fourth value, a `Quaternion`."""
    return Message(zip('xyzw', map(float, values)))


def odometry(seconds: float, pose: Message, linear: Any, angular: Any) -> Message:
    """An `Odometry`, whose velocities are in the body's frame."""
    return Message(
        header=header(seconds, WORLD_FRAME),
        child_frame_id=BODY_FRAME,
        pose=Message(pose=pose),
        twist=Message(twist=Message(linear=vector(linear), angular=vector(angular))),
    )
