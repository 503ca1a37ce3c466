"""`relative`: where a stamped pose or point is from the robot."""

import math
from dataclasses import dataclass

from clrl_ros.errors import InputError
from clrl_ros.robot.file.json_schema import TEXT
from clrl_ros.robot.file.measure_entry import MeasureEntry
from clrl_ros.robot.message_types import frame_of
from clrl_ros.robot.sensing.field_path import AtPath, getter
from clrl_ros.robot.sensing.measure import ABSENT, Measure, Measured
from clrl_ros.robot.sensing.pose import RigidPose, pose_of
from clrl_ros.robot.sensing.sample import Sample
from clrl_ros.yaml_file import Key

_QUANTITIES = ('distance', 'bearing', 'x', 'y', 'yaw')
_PLACES = {
    'geometry_msgs/msg/PointStamped': 'point',
    'geometry_msgs/msg/PoseWithCovarianceStamped': 'pose.pose',
    'nav_msgs/msg/Odometry': 'pose.pose',
}


@dataclass(frozen=True)
class RelativePlace(AtPath, Measure):
    """In the robot's frame: x is ahead and y to the left. A distance leaves out the height."""

    quantity: str

    keys = {'relative': {'enum': list(_QUANTITIES)}, 'field': TEXT}
    needs_tf = follows_robot = True

    @classmethod
    def parse(cls, entry: MeasureEntry) -> Measure:
        quantity = entry.values['relative']
        with entry.at('relative'):
            if 'header' not in (entry.fields or ['header']):
                raise InputError(f'needs a header to name the frame; {entry.message_type} has none')
            usual = _PLACES.get(entry.message_type, 'pose')
            path, field = entry.path(entry.values.get('field', usual))
            if field and not entry.has_fields(field, 'position', 'orientation'):
                if not entry.has_fields(field, *'xyz'):
                    raise InputError(f'needs one pose or point, not {field.type}; name its `field`')
                if quantity == 'yaw':
                    raise InputError('a point has no yaw; its direction from the robot is bearing')
        return cls(path, quantity)

    @property
    def may_be_absent(self) -> bool:  # type: ignore[override]
        """A list of things that were detected may be empty."""
        return any(isinstance(step, int) for step in self.path)

    @property
    def angle(self) -> tuple[str, float] | None:
        return (self.quantity, math.pi) if self.quantity in ('bearing', 'yaw') else None

    def jumps(self, sample: Sample) -> bool:
        """Only a stream of places that are seen from the robot shows the robot's own motion."""
        try:
            return sample.sensor.latched or not sample.frames.is_on_robot(frame_of(sample.message))
        except InputError:
            return True

    def read(self, sample: Sample) -> Measured:
        pose = sample.shared(_from_robot, self.path, self.quantity == 'yaw')
        if pose is None:
            return ABSENT
        x, y, _ = pose.origin
        if self.quantity == 'distance':
            return math.hypot(x, y)
        if self.quantity == 'bearing':
            return math.atan2(y, x)
        return pose.yaw() if self.quantity == 'yaw' else x if self.quantity == 'x' else y


def _from_robot(sample: Sample, path: Key, is_turned: bool) -> RigidPose | None:
    message, frames = sample.message, sample.frames
    try:
        place = getter(path)(message)
    except IndexError:
        return None
    pose = pose_of(getattr(place, 'position', place), place.orientation if is_turned else None)
    if pose is None:
        raise InputError('its position or orientation is not valid')
    if not (frame := frame_of(message)):
        raise InputError('its header has no frame_id')
    oldest = sample.now - sample.sensor.timeout
    if sample.sensor.latched and frames.is_on_robot(frame):
        # A goal 1 m ahead of the robot must stay where it was when it was given.
        if sample.memory.get(_from_robot, (None,))[0] is not message:
            fixed = frames.fixed_frame()
            anchor = frames.locate(fixed, oldest).inverse().then(frames.locate(frame, oldest))
            if frames.is_on_robot(fixed):
                return frames.locate(frame, oldest).then(pose)
            sample.memory[_from_robot] = message, fixed, anchor
        _, frame, anchor = sample.memory[_from_robot]
        pose = anchor.then(pose)
    return frames.locate(frame, oldest).then(pose)
