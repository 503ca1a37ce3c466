"""The learners of the two papers, and their baseline."""
