"""A six-legged robot in MuJoCo that takes and gives ROS-shaped messages, with no ROS."""
