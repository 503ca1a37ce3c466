"""Learning from a teacher: a person, the driver in a bag, or a controller."""
