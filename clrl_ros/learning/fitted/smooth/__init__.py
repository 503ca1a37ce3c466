"""Values as a smooth function of where a learned model says that an action leads."""
