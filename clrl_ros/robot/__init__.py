"""The robot file, and the task that it describes. Nothing here needs ROS."""
