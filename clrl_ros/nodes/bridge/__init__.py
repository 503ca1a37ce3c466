"""The parts of the `robot_bridge` node."""
