"""`angle`: the roll, pitch or yaw of an orientation."""

import math
from dataclasses import dataclass

from clrl_ros.errors import InputError
from clrl_ros.robot.file.json_schema import TEXT
from clrl_ros.robot.file.measure_entry import MeasureEntry
from clrl_ros.robot.sensing.field_path import AtPath
from clrl_ros.robot.sensing.measure import Measure, Measured
from clrl_ros.robot.sensing.pose import pose_of
from clrl_ros.robot.sensing.sample import Sample

_LARGEST = {'roll': math.pi, 'pitch': math.pi / 2, 'yaw': math.pi}
_ORIENTATIONS = {
    'geometry_msgs/msg/Quaternion': '',
    'geometry_msgs/msg/QuaternionStamped': 'quaternion',
    'geometry_msgs/msg/PoseStamped': 'pose.orientation',
    'geometry_msgs/msg/PoseWithCovarianceStamped': 'pose.pose.orientation',
    'nav_msgs/msg/Odometry': 'pose.pose.orientation',
}


@dataclass(frozen=True)
class Angle(AtPath, Measure):
    """Roll, pitch or yaw of a quaternion, in rad."""

    name: str

    keys = {'angle': {'enum': list(_LARGEST)}, 'field': TEXT}

    @classmethod
    def parse(cls, entry: MeasureEntry) -> Measure:
        usual = _ORIENTATIONS.get(entry.message_type, 'orientation')
        with entry.at('field'):
            path, field = entry.path(entry.values.get('field', usual))
            if field and not entry.has_fields(field, *'xyzw'):
                raise InputError(f'an angle needs a quaternion, and this is a {field.type}')
        return cls(path, entry.values['angle'])

    @property
    def angle(self) -> tuple[str, float]:
        return self.name, _LARGEST[self.name]

    def read(self, sample: Sample) -> Measured:
        """Unknown for a quaternion of zeros or NaN, and for an IMU that says it has none."""
        try:
            pose = pose_of(quaternion=self.get(sample.message))
        except IndexError:
            return None
        if pose is None or getattr(sample.message, 'orientation_covariance', (0,))[0] == -1:
            return None
        return float(getattr(pose, self.name)())
