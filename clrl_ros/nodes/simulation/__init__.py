"""The parts of the simulators' nodes."""
