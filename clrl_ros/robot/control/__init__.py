"""When the robot may move, and how it is stopped."""
