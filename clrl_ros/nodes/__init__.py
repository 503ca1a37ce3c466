"""The protocol and thin ROS 2 nodes. Only this package imports rclpy."""

import os

# Set before NumPy loads: a pool of threads would take the robot's other cores for small solves.
os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
