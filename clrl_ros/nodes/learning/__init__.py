"""The parts of the `learner` node."""
