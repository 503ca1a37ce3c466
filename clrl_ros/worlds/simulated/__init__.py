"""What the simulated robots share: they look like real ones to a robot file."""
