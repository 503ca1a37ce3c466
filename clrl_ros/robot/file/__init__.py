"""Reading and checking a robot file."""
