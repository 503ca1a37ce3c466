"""A wheeled robot of the size of a TurtleBot 3, and its tasks."""
