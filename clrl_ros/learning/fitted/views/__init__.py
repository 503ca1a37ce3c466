"""Values as a sum of views, for observations that take few values."""
