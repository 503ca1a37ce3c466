"""Write small bags for tests."""

import numpy as np
from robot_files import SCAN, TWIST


class BagWriter:
    """Collects messages, and writes them as `mcap`, `sqlite3` or `ros1`."""

    def __init__(self, storage='mcap'):
        from rosbags.typesys import Stores, get_typestore

        self._storage, self._records = storage, []
        self.store = get_typestore(Stores.ROS1_NOETIC if storage == 'ros1' else Stores.ROS2_JAZZY)

    def make(self, kind, **fields):
        return self.store.types[kind](**fields)

    def add(self, topic, time, message, padding=b''):
        write = self.store.serialize_ros1 if self._storage == 'ros1' else self.store.serialize_cdr
        data = bytes(write(message, message.__msgtype__)) + padding
        self._records.append((round(time * 1e9), topic, message.__msgtype__, data))

    def header(self, time):
        stamp = self.make('builtin_interfaces/msg/Time', sec=int(time), nanosec=int(time % 1 * 1e9))
        sequence = {'seq': 0} if self._storage == 'ros1' else {}
        return self.make('std_msgs/msg/Header', stamp=stamp, frame_id='', **sequence)

    def scan(self, time, distance):
        ranges = np.full(3, distance, np.float32)
        return self.store.types[SCAN](
            self.header(time), -0.1, 0.1, 0.1, 0.0, 0.0, 0.1, 10.0, ranges, ranges[:0]
        )

    def twist(self, x=0.0, y=0.0, turn=0.0):
        vector = self.store.types['geometry_msgs/msg/Vector3']
        return self.make(TWIST, linear=vector(x, y, 0.0), angular=vector(0.0, 0.0, turn))

    def half_turn(self, time, parent, child):
        def new(kind, *fields):
            return self.store.types[f'geometry_msgs/msg/{kind}'](*fields)

        header = self.header(time)
        header.frame_id = parent
        pose = new('Transform', new('Vector3', 0, 0, 0), new('Quaternion', 0, 0, 1, 0))
        transforms = [new('TransformStamped', header, child, pose)]
        return self.make('tf2_msgs/msg/TFMessage', transforms=transforms)

    def observation(self, **values):
        types = self.store.types
        pairs = [types['diagnostic_msgs/msg/KeyValue'](k, str(v)) for k, v in values.items()]
        status = types['diagnostic_msgs/msg/DiagnosticStatus'](0, 'observation', '', '', pairs)
        return types['diagnostic_msgs/msg/DiagnosticArray'](self.header(0), [status])

    def write(self, folder, compression=None, prepare=lambda writer: None):
        from rosbags import rosbag1, rosbag2

        if self._storage == 'ros1':
            path = folder / 'drive.bag'
            writer = rosbag1.Writer(path)
        else:
            path, plugin = folder / 'drive', rosbag2.StoragePlugin[self._storage.upper()]
            writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
        if compression:
            mode = rosbag2.CompressionMode[compression]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
        connections = {}
        with writer:
            prepare(writer)
            for time, topic, kind, data in sorted(self._records, key=lambda record: record[0]):
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=self.store)
                writer.write(connections[topic], time, data)
        return path
